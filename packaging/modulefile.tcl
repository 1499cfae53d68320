#%Module1.0
# For Environment Modules and Lmod. It finds the prefix from its own place, so link to it and do not copy it.

# Tcl follows links in all but the last part of a path.
set prefix [file normalize $ModulesCurrentModulefile/../../../..]

module-whatis "ferroceed @VERSION@: faster drop-in GPU backends for libCEED"

proc ModulesHelp {} {
    puts stderr "Check a program with `ferroceed doctor ./app`, and start it with `ferroceed run -- ./app`."
}

conflict ferroceed
prepend-path PATH $prefix/bin
prepend-path LD_LIBRARY_PATH $prefix/lib
prepend-path PKG_CONFIG_PATH $prefix/lib/pkgconfig
prepend-path CMAKE_PREFIX_PATH $prefix
