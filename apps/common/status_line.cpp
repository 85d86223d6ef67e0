#include "common/status_line.hpp"

#include <algorithm>
#include <cstdio>
#include <string>

#include <fmt/format.h>
#include <unistd.h>

#include "common/program.hpp"
#include "pinch/sparse.hpp"

namespace pinch::app {
namespace {

constexpr const char* kWipeLine = "\r\033[K";
constexpr double kRedrawSeconds = 0.1;

bool wanted() { return verbosity() == Verbosity::kNormal && isatty(STDERR_FILENO) != 0; }

}  // namespace

StatusLine::StatusLine() : next_seconds_(wanted() ? uptime() + kRedrawSeconds : kInfinity) {}

StatusLine::~StatusLine() {
  if (shown_) std::fputs(kWipeLine, stderr);
}

bool StatusLine::due() const { return next_seconds_ < kInfinity && uptime() >= next_seconds_; }

void StatusLine::show(std::string_view text) {
  next_seconds_ = uptime() + kRedrawSeconds;
  shown_ = true;
  // `fmt::print` would throw once the terminal has hung up, before the work is saved.
  std::fputs(fmt::format("{}{}", kWipeLine, text).c_str(), stderr);
}

void StatusLine::show(double share, std::string_view text) {
  constexpr int kWidth = 30;
  share = share > 0 ? std::min(share, 1.0) : 0;
  show(fmt::format("[{:<{}}] {:3.0f}%  {}",
                   std::string(static_cast<std::size_t>(share * kWidth), '#'), kWidth, 100 * share,
                   text));
}

}  // namespace pinch::app
