# A project of your own that uses gpudyno: an installed one, or with -DGPUDYNO_SOURCE its source.
cmake_minimum_required(VERSION 3.25)
project(consumer CXX)

if(GPUDYNO_SOURCE)
  add_subdirectory(${GPUDYNO_SOURCE} gpudyno EXCLUDE_FROM_ALL)
else()
  find_package(gpudyno 0.1 REQUIRED)
endif()

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE gpudyno::gpudyno)
