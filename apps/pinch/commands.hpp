// The subcommands of `pinch`, by folder.
#pragma once

#include "common/command.hpp"

namespace pinch::app {

// solving/
Command solve_command();
Command verify_command();

// acting/
Command simulate_command();
Command query_command();
Command explain_command();
Command learn_command();

// models/
Command check_command();
Command convert_command();
Command generate_command();
Command fit_command();

// workflow/
Command batch_command();
Command compare_command();
Command report_command();

/// Describes `program`, which must outlive it.
Command manual_command(const Command& program);

}  // namespace pinch::app
