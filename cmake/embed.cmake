# Script for sbx_embed: writes FILE as the C array SYMBOL, in SYMBOL.c.
file(READ "${FILE}" bytes HEX)
string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
file(WRITE ${SYMBOL}.c "const char ${SYMBOL}[] = {${bytes}0};\n")
