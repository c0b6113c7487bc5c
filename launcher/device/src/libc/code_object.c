// The library is built for no one version of AMD's code objects, and so asks this at link time
// where the hidden arguments are. They are in the same places in versions 5 and 6.
#ifdef __AMDGPU__
__attribute__((weak, address_space(4))) const int __oclc_ABI_version = 500;
#endif
