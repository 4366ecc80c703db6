#include <gtest/gtest.h>

#include "miniapp/kernels/runtime.hpp"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const miniapp::Runtime runtime;
  return RUN_ALL_TESTS();
}
