#pragma once

// Include this first in a source whose sums are stored or decide something. It forbids fused
// multiply-add, so that every instruction set rounds alike. (CRAN refuses the compiler flag.)
#if defined(__clang__)
#pragma clang fp contract(off)
#elif defined(__GNUC__)
#pragma GCC optimize("fp-contract=off")
#endif
