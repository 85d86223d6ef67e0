// The whole interface of Pinch. The manual's page on the library is its guide.
#pragma once

#include "pinch/agent.hpp"
#include "pinch/belief.hpp"
#include "pinch/certificate.hpp"
#include "pinch/errors.hpp"
#include "pinch/model.hpp"
#include "pinch/model_arrays.hpp"
#include "pinch/model_file.hpp"
#include "pinch/planners.hpp"
#include "pinch/policy.hpp"
#include "pinch/policy_file.hpp"
#include "pinch/policy_queries.hpp"
#include "pinch/resources.hpp"
#include "pinch/session.hpp"
#include "pinch/simulation.hpp"
#include "pinch/solve.hpp"
