// Starts a CUDA context and exits: the least that any command on a GPU takes.
#include <cuda_runtime.h>

int main() { return cudaFree(nullptr) == cudaSuccess ? 0 : 2; }
