# CuPy tells compilers and their versions apart by the comment that opens their PTX.
set_property(SOURCE src/ptx/write/module.c PROPERTY COMPILE_DEFINITIONS BRISK_VERSION="${PROJECT_VERSION}")
