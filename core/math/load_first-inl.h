// Included once for each instruction set, after Highway, whose toggle takes the guard's place.
#if defined(EARMARK_LOAD_FIRST_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EARMARK_LOAD_FIRST_INL_H
#undef EARMARK_LOAD_FIRST_INL_H
#else
#define EARMARK_LOAD_FIRST_INL_H
#endif

HWY_BEFORE_NAMESPACE();
namespace earmark::HWY_NAMESPACE {

// `count` floats, and zeros after them. Without the processor's own masks, Highway's masked load
// would read the whole vector.
template <typename Floats>
HWY_INLINE auto LoadFirst(Floats floats, const float* values, std::ptrdiff_t count) {
  namespace hn = hwy::HWY_NAMESPACE;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  return hn::MaskedLoad(hn::FirstN(floats, count), floats, values);
#else
  HWY_ALIGN float padded[hn::MaxLanes(Floats())] = {};
  hn::SafeCopyN(count, floats, values, padded);
  return hn::Load(floats, padded);
#endif
}

}  // namespace earmark::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
