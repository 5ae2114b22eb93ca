#pragma once

#include <cstddef>
#include <string_view>

namespace colonnade::simd {

// As std::string_view::find. It reads up to 32 bytes past the end of `text`, which a Buffer allows.
size_t Find(std::string_view text, std::string_view needle);

}  // namespace colonnade::simd
