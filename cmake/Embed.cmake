# Run as a script: writes OUTPUT, a C table of the FILES (relative to ROOT), for sim/assets.h.
set(arrays "")
set(rows "")
set(index 0)
foreach(path IN LISTS FILES)
  file(READ ${ROOT}/${path} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND arrays "static const unsigned char file${index}[] = {${bytes}0};\n")
  string(APPEND rows "    {\"${path}\", (const char *)file${index}, sizeof file${index} - 1},\n")
  math(EXPR index "${index} + 1")
endforeach()
file(WRITE ${OUTPUT} "#include \"sim/assets.h\"\n${arrays}const Asset assets[] = {\n${rows}};\n"
                     "const size_t asset_count = ${index};\n")
