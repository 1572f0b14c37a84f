# clvet-compiler: the helper process, the only code that links Clang.
