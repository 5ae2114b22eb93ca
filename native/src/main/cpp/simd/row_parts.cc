#include "simd/row_parts.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "common/bits.h"
#include "simd/instruction_set.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/row_parts.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace colonnade::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using WordTag = hn::CappedTag<uint64_t, 4>;
constexpr int kWords = hn::MaxLanes(WordTag());

// From byte 16 - n on, it keeps the first n of 16 bytes.
constexpr std::array<uint8_t, 32> kKeepFirst = {255, 255, 255, 255, 255, 255, 255, 255,
                                                255, 255, 255, 255, 255, 255, 255, 255};

template <bool kHasCodes>
HWY_INLINE uint32_t Place(const StringRun run, uint64_t* row_sizes, const uint8_t** sources,
                          uint64_t* slots) {
  const WordTag d;
  const hn::RebindToSigned<WordTag> signed_d;
  const uint64_t valid = run.valid & bits::LowMask(run.count);
  auto size_bits = hn::Zero(d);
  for (int32_t row = 0; row < run.count; row += kWords) {
    const auto view = [&](int lane) HWY_ATTR {
      return hn::LoadU(hn::Full128<uint64_t>(),
                       reinterpret_cast<const uint64_t*>(
                           run.views + (kHasCodes ? run.codes[row + lane] : row + lane)));
    };
#if HWY_TARGET == HWY_SSE4
    const auto even = view(0);
    const auto odd = view(1);
#else
    const auto even = hn::Combine(d, view(2), view(0));
    const auto odd = hn::Combine(d, view(3), view(1));
#endif
    const auto is_valid = hn::TestBit(hn::Set(d, valid >> row), hn::Set(d, 1) << hn::Iota(d, 0));
    const auto size = hn::IfThenElseZero(
        is_valid, hn::And(hn::InterleaveLower(d, even, odd), hn::Set(d, UINT32_MAX)));
    auto index = hn::Add(hn::Iota(d, 0), hn::Set(d, row));
    if constexpr (kHasCodes)
      index = hn::PromoteTo(d, hn::LoadU(hn::Rebind<uint32_t, WordTag>(), run.codes + row));
    const auto inline_bytes =
        hn::Add(hn::ShiftLeft<4>(index),
                hn::Set(d, reinterpret_cast<uint64_t>(run.views) + sizeof(uint32_t)));
    const auto is_long =
        hn::Gt(hn::BitCast(signed_d, size), hn::Set(signed_d, StringView::kInlineBytes));
    hn::StoreU(
        hn::IfThenElse(hn::RebindMask(d, is_long), hn::InterleaveUpper(d, even, odd), inline_bytes),
        d, reinterpret_cast<uint64_t*>(sources + row));
    const auto start = hn::LoadU(d, row_sizes + row);
    hn::StoreU(hn::Or(hn::ShiftLeft<32>(start), size), d, slots + row);
    hn::StoreU(hn::Add(start, hn::AndNot(hn::Set(d, 7), hn::Add(size, hn::Set(d, 7)))), d,
               row_sizes + row);
    size_bits = hn::Or(size_bits, size);
  }
  std::array<uint64_t, 4> lanes{};
  hn::StoreU(size_bits, d, lanes.data());
  return lanes[0] | lanes[1] | lanes[2] | lanes[3];
}

uint32_t PlaceStrings(const StringRun& run, uint64_t* row_sizes, const uint8_t** sources,
                      uint64_t* slots) {
  if (run.codes == nullptr) return Place<false>(run, row_sizes, sources, slots);
  if (run.count % kWords == 0) return Place<true>(run, row_sizes, sources, slots);
  // A code past the end may be anything.
  std::array<uint32_t, 64> codes{};
  std::copy_n(run.codes, run.count, codes.begin());
  return Place<true>({run.views, codes.data(), run.valid, run.count}, row_sizes, sources, slots);
}

// A square of kWords rows and columns at a time.
HWY_INLINE void Transpose(const uint64_t* const* columns, const int32_t* offsets, int32_t count,
                          uint8_t* rows) {
  const WordTag d;
  std::array<const uint64_t*, kWords> in;
  std::memcpy(in.data(), columns, sizeof(in));
  for (int32_t row = 0; row < count; row += kWords) {
    std::array<uint64_t*, kWords> out;
#pragma GCC unroll 4
    for (int i = 0; i < kWords; ++i) out[i] = reinterpret_cast<uint64_t*>(rows + offsets[row + i]);
    const auto a = hn::LoadU(d, in[0] + row);
    const auto b = hn::LoadU(d, in[1] + row);
    const auto even = hn::InterleaveLower(d, a, b);
    const auto odd = hn::InterleaveUpper(d, a, b);
#if HWY_TARGET == HWY_SSE4
    hn::StoreU(even, d, out[0]);
    hn::StoreU(odd, d, out[1]);
#else
    const auto c = hn::LoadU(d, in[2] + row);
    const auto e = hn::LoadU(d, in[3] + row);
    const auto later_even = hn::InterleaveLower(d, c, e);
    const auto later_odd = hn::InterleaveUpper(d, c, e);
    hn::StoreU(hn::ConcatLowerLower(d, later_even, even), d, out[0]);
    hn::StoreU(hn::ConcatLowerLower(d, later_odd, odd), d, out[1]);
    hn::StoreU(hn::ConcatUpperUpper(d, later_even, even), d, out[2]);
    hn::StoreU(hn::ConcatUpperUpper(d, later_odd, odd), d, out[3]);
#endif
  }
}

void ScatterWords(std::span<const uint64_t* const> columns, const int32_t* offsets, int32_t count,
                  uint8_t* rows) {
  const size_t width = columns.size();
  const int32_t transposed = width < kWords ? 0 : count / kWords * kWords;
  for (size_t next = 0; transposed > 0 && next < width; next += kWords) {
    // The last square may overlap the one before.
    const size_t first = std::min(next, width - kWords);
    Transpose(&columns[first], offsets, transposed, rows + first * sizeof(uint64_t));
  }
  for (size_t column = 0; column < width; ++column) {
    const uint64_t* words = columns[column];
    for (int32_t row = transposed; row < count; ++row)
      StoreUnaligned(rows + offsets[row] + column * sizeof(uint64_t), words[row]);
  }
}

struct Move {
  const uint8_t* from;
  uint8_t* to;
  uint32_t size;
};

// Four loads go before their stores, for the reason in grouped_loop.h.
template <typename MoveOf>
HWY_INLINE void CopyShort(MoveOf move_of, int32_t count) {
  const hn::Full128<uint8_t> d;
  const auto load = [&](const Move& move) HWY_ATTR {
    return hn::And(hn::LoadU(d, move.from), hn::LoadU(d, &kKeepFirst[16 - move.size]));
  };
  int32_t row = 0;
  for (; row + 4 <= count; row += 4) {
    const std::array moves{move_of(row), move_of(row + 1), move_of(row + 2), move_of(row + 3)};
    const std::array strings{load(moves[0]), load(moves[1]), load(moves[2]), load(moves[3])};
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) hn::StoreU(strings[i], d, moves[i].to);
  }
  for (; row < count; ++row) hn::StoreU(load(move_of(row)), d, move_of(row).to);
}

// Whole pieces cost less than a call, and mispredict less than exact lengths.
template <uint32_t kPieceBytes, typename MoveOf>
HWY_INLINE void CopyInPieces(MoveOf move_of, int32_t count) {
  constexpr uint32_t kMaxPiecewiseBytes = 256;
  const hn::CappedTag<uint8_t, kPieceBytes> d;
  for (int32_t row = 0; row < count; ++row) {
    const Move move = move_of(row);
    const auto copy = [&](uint32_t start) HWY_ATTR {
#pragma GCC unroll 4
      for (uint32_t at = 0; at < kPieceBytes; at += hn::MaxLanes(d))
        hn::StoreU(hn::LoadU(d, move.from + start + at), d, move.to + start + at);
    };
    copy(0);
    if (move.size > kMaxPiecewiseBytes) {
      std::memcpy(move.to, move.from, move.size);
    } else {
      for (uint32_t done = kPieceBytes; done < move.size; done += kPieceBytes) copy(done);
    }
    StoreUnaligned<uint64_t>(move.to + move.size, 0);
  }
}

void ScatterStrings(const PlacedStrings& strings, int overrun, const int32_t* offsets,
                    int32_t count, uint8_t* rows) {
  const auto move_of = [=, sources = strings.sources, slots = strings.slots](int32_t row) {
    return Move{sources[row], rows + offsets[row] + (slots[row] >> 32),
                static_cast<uint32_t>(slots[row])};
  };
  if (strings.size_bits < 16) {
    CopyShort(move_of, count);
  } else if (strings.size_bits >= 32 && overrun >= 64) {
    CopyInPieces<64>(move_of, count);
  } else if (overrun >= 32) {
    CopyInPieces<32>(move_of, count);
  } else {
    CopyInPieces<kMinStringOverrun>(move_of, count);
  }
}

}  // namespace colonnade::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace colonnade::simd {

uint32_t PlaceStrings(const StringRun& run, uint64_t* row_sizes, const uint8_t** sources,
                      uint64_t* slots) {
  COLONNADE_SIMD_DISPATCH(PlaceStrings(run, row_sizes, sources, slots));
}

void ScatterWords(std::span<const uint64_t* const> columns, const int32_t* offsets, int32_t count,
                  uint8_t* rows) {
  COLONNADE_SIMD_DISPATCH(ScatterWords(columns, offsets, count, rows));
}

void ScatterStrings(const PlacedStrings& strings, int overrun, const int32_t* offsets,
                    int32_t count, uint8_t* rows) {
  COLONNADE_SIMD_DISPATCH(ScatterStrings(strings, overrun, offsets, count, rows));
}

}  // namespace colonnade::simd
#endif
