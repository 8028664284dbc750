# Read by CPack. A package's maintainer is whoever builds it, named as for Debian's own tools.

# Sets `result` to the environment's variable, or else to Git's setting, or else to the fallback.
function(find_contact result variable setting fallback)
  set(found "$ENV{${variable}}")
  if(found STREQUAL "")
    execute_process(COMMAND git config ${setting} OUTPUT_VARIABLE found OUTPUT_STRIP_TRAILING_WHITESPACE)
  endif()
  if(found STREQUAL "")
    set(found "${fallback}")
  endif()
  set(${result} "${found}" PARENT_SCOPE)
endfunction()

execute_process(COMMAND id -un OUTPUT_VARIABLE login OUTPUT_STRIP_TRAILING_WHITESPACE)
cmake_host_system_information(RESULT host QUERY FQDN)
find_contact(name DEBFULLNAME user.name "${login}")
find_contact(address DEBEMAIL user.email "${login}@${host}")
if(address MATCHES "<.+>") # DEBEMAIL may hold the name too
  set(CPACK_PACKAGE_CONTACT "${address}")
else()
  set(CPACK_PACKAGE_CONTACT "${name} <${address}>")
endif()
message(STATUS "The package's maintainer is ${CPACK_PACKAGE_CONTACT}; DEBFULLNAME and DEBEMAIL name another")
