// Runs kernels.cl on the first OpenCL device.
#define CL_TARGET_OPENCL_VERSION 300
#include "work.h"
#include <CL/cl.h>

static const char source[] = {
#embed "kernels.cl" suffix(, 0)
};

static cl_int status;
static cl_command_queue queue;
static cl_program program;
static cl_kernel kernel;
static size_t grid[2], group[2];
static float *out;
static int outputs;

static void check(const char *what) {
  if (status != CL_SUCCESS) {
    fprintf(stderr, "%s failed with OpenCL's status %d\n", what, status);
    exit(1);
  }
}

static void launch(void) {
  status =
      clEnqueueNDRangeKernel(queue, kernel, 2, NULL, grid, group, 0, NULL, NULL) ?: clFinish(queue);
  check("a launch");
}

static double result(void) { return total_of(out, outputs); }

// Its parameters are a count, for saxpy a factor, and then the buffers up to a null.
static void run(const char *row, const char *name, int count, const cl_mem *buffers) {
  kernel = clCreateKernel(program, name, &status);
  check(name);
  cl_uint index = 0;
  status = clSetKernelArg(kernel, index++, sizeof count, &count);
  if (outputs == COUNT)
    status |= clSetKernelArg(kernel, index++, sizeof(float), &(float){2});
  for (; *buffers; buffers++)
    status |= clSetKernelArg(kernel, index++, sizeof *buffers, buffers);
  check("an argument");
  measure(row, launch, result);
}

// The device is the processor, so it works on the host's own memory.
static cl_mem buffer(cl_context context, float *values) {
  cl_mem made =
      clCreateBuffer(context, CL_MEM_USE_HOST_PTR, COUNT * sizeof *values, values, &status);
  check("a buffer");
  return made;
}

int main(void) {
  cl_platform_id platform;
  cl_device_id device;
  status = clGetPlatformIDs(1, &platform, NULL)
               ?: clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL);
  check("finding a device");
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
  program = clCreateProgramWithSource(context, 1, &(const char *){source}, NULL, &status);
  status = clBuildProgram(program, 1, &device, "", NULL, NULL);
  check("the build");
  cl_mem x = buffer(context, data(7)), y = buffer(context, data(5)),
         z = buffer(context, out = data(3));
  const cl_mem two[] = {x, z, NULL}, three[] = {x, y, z, NULL};

  grid[0] = outputs = COUNT, group[0] = GROUP, grid[1] = group[1] = 1;
  run("saxpy", "saxpy", COUNT, two);
  outputs = COUNT / GROUP;
  run("sum", "tree_sum", COUNT, two);
  run("tree-sum", "tree_sum", COUNT, two);
  grid[0] = outputs = VECTOR_SIDE, group[0] = 64;
  run("matrix-vector", "matrix_vector", VECTOR_SIDE, three);
  run("matrix-vector-any", "matrix_vector_any_order", VECTOR_SIDE, three);
  grid[0] = grid[1] = PRODUCT_SIDE, group[0] = group[1] = TILE;
  outputs = PRODUCT_SIDE * PRODUCT_SIDE;
  run("matrix-product", "matrix_product", PRODUCT_SIDE, three);
}
