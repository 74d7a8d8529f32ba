#include "tune/messages.hpp"

namespace gpudyno {

template Json encode(const tune::Recipe&);
template Json encode(const tune::Build&);
template Json encode(const tune::Evaluation&);
template Json encode(const tune::Response&);
template Json encode(const tune::TrialOrder&);
template tune::Recipe decode(const Json&, const std::string&);
template tune::Build decode(const Json&, const std::string&);
template tune::Evaluation decode(const Json&, const std::string&);
template tune::Response decode(const Json&, const std::string&);
template tune::TrialOrder decode(const Json&, const std::string&);

}  // namespace gpudyno
