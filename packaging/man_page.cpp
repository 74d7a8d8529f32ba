#include "core/format.hpp"
#include "core/version.hpp"
#include "packaging/describe.hpp"

namespace gpudyno {
namespace {

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char letter : text) {
    switch (letter) {
      case '\\':
        escaped += "\\e";
        break;
      case '-':
        escaped += "\\-";
        break;
      case '\'':
        escaped += "\\(aq";
        break;
      case '\n':
        escaped += "\n\\&";
        break;
      default:
        escaped += letter;
    }
  }
  return escaped;
}

std::string man_section(const CommandHelp& command) {
  std::string text = formatted(".SS gpudyno {}\n{}.\n", command.name, roff(command.summary));
  for (const CommandHelp::Option& option : command.options) {
    text += formatted(".TP\n\\fB{}\\fR{}\\fI{}\\fR\n{}\n", roff(joined(option.names, ", ")),
                      option.names.empty() ? "" : " ", roff(option.placeholder), roff(option.help));
  }
  return command.footer.empty() ? text
                                : text + formatted(".PP\n.nf\n{}\n.fi\n", roff(command.footer));
}

}  // namespace

std::string man_page(const std::vector<CommandHelp>& commands) {
  std::string page = formatted(R"(.TH GPUDYNO 1 "" "gpudyno {}")", version()) + R"(
.SH NAME
gpudyno \- a dynamometer for GPUs
.SH SYNOPSIS
\fBgpudyno\fR [\fICOMMAND\fR] [\fIOPTION\fR]...
.SH DESCRIPTION
gpudyno measures what the GPUs and the CPU really deliver, checks every result, and shows each
figure beside its limit. With no command it does \fBrun\fR. It only reads a GPU's settings, and
needs no root.
.SH COMMANDS
)";
  for (const CommandHelp& command : commands) page += man_section(command);
  return page + R"(.SH EXIT STATUS
.IP 0
Fine. For \fBtune\fR: a right winner exists.
.IP 1
A wrong result, a failed measurement, a fault or a regression.
.IP 2
Bad usage or input.
.IP 3
A device or library is not usable, or the verdict is inconclusive.
.IP 130
Interrupted.
.SH SEE ALSO
The manual and the examples, in \fIshare/doc/gpudyno\fR of the installation.
)";
}

}  // namespace gpudyno
