# Run as a script beside engine.wasm: writes OUTPUT, which is WEB/page.html with all that it needs inside it.
function(bundle result source)
  execute_process(COMMAND ${ESBUILD} ${WEB}/${source} --bundle --minify --target=es2020 --log-level=warning
                  OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

bundle(STYLE page.css)
bundle(SCRIPT src/main.ts)
bundle(WORKER src/worker.ts)
execute_process(COMMAND gzip -9 --no-name INPUT_FILE engine.wasm COMMAND base64 --wrap=0
                OUTPUT_VARIABLE ENGINE COMMAND_ERROR_IS_FATAL ANY)
file(READ ${WEB}/../LICENSE LICENCE)
file(READ ${SOURCES}/cjson/LICENSE CJSON_LICENCE)
file(READ ${SOURCES}/kissfft/COPYING KISS_FFT_COPYRIGHT)
file(READ ${SOURCES}/kissfft/LICENSES/BSD-3-Clause KISS_FFT_LICENCE)
string(REGEX REPLACE ".*License-Text:" "" KISS_FFT_LICENCE "${KISS_FFT_LICENCE}")
configure_file(${WEB}/page.html ${OUTPUT} @ONLY)
file(TOUCH ${OUTPUT})
