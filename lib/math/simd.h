// Vectors of the target's own width, on the compiler's vector types: one source for AVX2, SSE2,
// NEON and scalar targets. Bits stay the same as long as each lane is an independent output, or
// one of kPartialSums partial sums.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace keel {

#ifdef __AVX2__
constexpr std::size_t kVectorBytes = 32;
#else
constexpr std::size_t kVectorBytes = 16;
#endif

using Floats = float __attribute__((vector_size(kVectorBytes)));
using Doubles = double __attribute__((vector_size(kVectorBytes)));
using Ints = std::int32_t __attribute__((vector_size(kVectorBytes)));
using Words = std::uint32_t __attribute__((vector_size(kVectorBytes)));
using Float4 = float __attribute__((vector_size(16)));

constexpr std::size_t kFloatLanes = kVectorBytes / sizeof(float);
constexpr std::size_t kDoubleLanes = kVectorBytes / sizeof(double);

/// Element i of a sum over floats goes into partial sum i % kPartialSums on every target.
constexpr std::size_t kPartialSums = 8;

template <typename Vector, typename T>
Vector load(const T* from) {
  Vector vector;
  std::memcpy(&vector, from, sizeof vector);
  return vector;
}

template <typename Vector, typename T>
void store(const Vector& vector, T* to) {
  std::memcpy(static_cast<void*>(to), &vector, sizeof vector);
}

/// Loads one byte into each lane.
inline Floats widen(const std::uint8_t* bytes) {
  Ints wide;
  for (std::size_t lane = 0; lane < kFloatLanes; ++lane) {
    wide[lane] = bytes[lane];
  }
  return __builtin_convertvector(wide, Floats);
}

inline Floats lane_sqrt(Floats x) {
  for (std::size_t lane = 0; lane < kFloatLanes; ++lane) {
    x[lane] = __builtin_sqrtf(x[lane]);
  }
  return x;
}

inline Floats lane_abs(Floats x) { return x < 0 ? -x : x; }

template <typename Vector>
Vector lane_min(Vector a, Vector b) {
  return a < b ? a : b;
}

template <typename Vector>
Vector lane_max(Vector a, Vector b) {
  return a > b ? a : b;
}

}  // namespace keel
