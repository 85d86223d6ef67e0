cmake_minimum_required(VERSION 3.25)
project(SolveWithPinch LANGUAGES CXX)

find_package(Pinch 0.1 REQUIRED)
add_executable(solve_with_pinch solve_with_pinch.cpp)
target_link_libraries(solve_with_pinch PRIVATE Pinch::pinch)

add_executable(plan_in_simulator plan_in_simulator.cpp)
target_link_libraries(plan_in_simulator PRIVATE Pinch::pinch)
