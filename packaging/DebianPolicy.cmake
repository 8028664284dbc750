# Run by CPack on the installed files, before it packs them: what a package needs beyond an installation.
set(prefix "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}")

# A package takes its libraries from other packages, which put them where the loader looks.
file(RPATH_REMOVE FILE "${prefix}/bin/qfringe")

set(changelog "${prefix}/share/doc/qfringe/changelog")
string(TIMESTAMP now "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE "${changelog}" "qfringe (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium\n\n"
                          "  * Version ${CPACK_PACKAGE_VERSION}.\n\n"
                          " -- ${CPACK_PACKAGE_CONTACT}  ${now}\n")
execute_process(COMMAND gzip -9 --no-name "${changelog}" COMMAND_ERROR_IS_FATAL ANY)
file(CHMOD "${changelog}.gz" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
