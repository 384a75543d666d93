// A program that only initialises Level Zero, and fails unless that gives it a driver.
#include <level_zero/ze_api.h>

int main(void) {
  uint32_t drivers = 0;
  return zeInit(0) != ZE_RESULT_SUCCESS || zeDriverGet(&drivers, NULL) != ZE_RESULT_SUCCESS || drivers == 0;
}
