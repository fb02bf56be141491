#pragma once

namespace ward {

constexpr int kNurses = 48;
constexpr int kDays = 91;

struct Revision { int author, serial; };

struct Roster : Revision {
  int shift[kNurses][kDays];
  float penalty;
};

using Draft = Roster;

}  // namespace ward
