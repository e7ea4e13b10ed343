/// \file
/// Gives the user back the macros that `hide_macros.hpp` has put aside.

#ifdef _WIN32
#pragma pop_macro("far")
#pragma pop_macro("max")
#pragma pop_macro("min")
#pragma pop_macro("near")
#pragma pop_macro("small")
#endif
