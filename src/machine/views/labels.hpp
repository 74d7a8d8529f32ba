// How the parts of a Result read in a view.
#pragma once

#include <string>

#include "result/result.hpp"

namespace gpudyno {

/// One param's value, without its name: "2 GiB", "256".
std::string format_param(const std::string& name, const Value& value);

/// What sets a case apart within its benchmark: "wide, 256 threads".
std::string describe_case(const Subject& subject);

/// What a measurement's `flops` count: "FLOP/s", or "OP/s" where they are no floating-point sums.
std::string operation_unit(const Measurement& one);

/// A value of the measurement's metric, with its unit.
std::string format_figure(const Measurement& measurement, double value);

/// "PCIe 5.0 x16"
std::string describe_link(Link link);

/// "132 SMs", "8 cores, 16 threads"
std::string describe_sms(const Spec& spec);

}  // namespace gpudyno
