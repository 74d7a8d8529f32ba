# Run at install time: copies the libraries that `program` needs, and that a system may lack, into
# `folder` of the prefix. Each is a plain file under its soname, since wheels hold no links.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${program} RESOLVED_DEPENDENCIES_VAR libraries
  PRE_INCLUDE_REGEXES "^lib(hwloc|hwy|gomp|xml2|iconv|z)\\." PRE_EXCLUDE_REGEXES ".")
set(folder $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/${folder})
file(MAKE_DIRECTORY ${folder})
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  file(REAL_PATH ${library} real)
  file(COPY_FILE ${real} ${folder}/${name})
endforeach()
