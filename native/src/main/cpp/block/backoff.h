#pragma once

#include <algorithm>

namespace colonnade::block {

// Decides whether to try something that may not pay, such as compression. Each failure in a row
// doubles the blocks that go without, so hopeless data costs little and a change is still noticed.
class Backoff {
 public:
  bool ShouldTry() {
    if (skips_left_ == 0) return true;
    --skips_left_;
    return false;
  }

  void Record(bool paid) {
    skips_ = paid ? 0 : std::clamp(skips_ * 2, 1, kMaxSkips);
    skips_left_ = skips_;
  }

 private:
  static constexpr int kMaxSkips = 64;

  int skips_ = 0;
  int skips_left_ = 0;
};

}  // namespace colonnade::block
