#ifndef SKY_CARDS_HPP
#define SKY_CARDS_HPP

#include <optional>
#include <regex>
#include <string>

namespace sky {

struct Card {
    std::string keyword, value, comment;
};

inline const std::regex card_syntax{R"(([A-Z0-9_-]{1,8}) *= *('[^']*'|[^ /]+) *(?:/ *(.*))?)"};

inline std::optional<Card> parse_card(const std::string &line)
{
    std::smatch parts;
    if (!std::regex_match(line, parts, card_syntax))
        return std::nullopt;
    return Card{parts[1], parts[2], parts[3]};
}

}

#endif
