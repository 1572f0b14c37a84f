// Simulates particles that spread out on a grid. Build and run it in this folder:
//
//   c++ -g main.cpp -lOpenCL -o particles && clvet run -- ./particles
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <fstream>
#include <iostream>
#include <iterator>
#include <numeric>
#include <random>
#include <string>
#include <vector>

struct Particle {
  cl_float2 position;
  cl_float2 velocity;
  cl_float mass;
  cl_int age;
};

struct Settings {
  cl_int count;
  cl_int columns;
  cl_int rows;
  cl_float time_step;
  cl_float damping;
};

namespace {

constexpr size_t kGroupSize = 64;
constexpr int kSteps = 3;

cl::Program build(const cl::Context& context, const std::string& path) {
  std::ifstream file(path);
  cl::Program program(context, std::string(std::istreambuf_iterator<char>(file), {}));
  program.build("-I .");
  return program;
}

std::vector<Particle> scatter(size_t count) {
  std::mt19937 random(count);
  std::uniform_real_distribution<float> place(0.5F, 1.0F);
  std::vector<Particle> particles(count);
  for (Particle& particle : particles) {
    particle.position = {{place(random), place(random)}};
    particle.mass = 1;
  }
  return particles;
}

void simulate(const Settings& settings) {
  const cl::Context context(CL_DEVICE_TYPE_ALL);
  const cl::CommandQueue compute(context);
  const cl::CommandQueue transfer(context);
  const cl::Program grid = build(context, "grid.cl");
  cl::Kernel assign_cells(grid, "assign_cells");
  cl::Kernel count_cells(grid, "count_cells");
  cl::Kernel find_forces(grid, "find_forces");
  cl::Kernel move(build(context, "motion.cl"), "move");
  cl::Kernel sum_energy(build(context, "energy.cl"), "sum_energy");

  const size_t count = settings.count;
  const size_t cells = static_cast<size_t>(settings.columns) * settings.rows;
  const size_t groups = (count + kGroupSize - 1) / kGroupSize;
  const cl::NDRange all_particles(groups * kGroupSize);
  const cl::NDRange all_cells(settings.columns, settings.rows);
  const cl::NDRange group(kGroupSize);

  const std::vector<Particle> start = scatter(count);
  const cl::Buffer particles(context, CL_MEM_READ_WRITE, count * sizeof(Particle));
  const cl::Buffer cell_of(context, CL_MEM_READ_WRITE, count * sizeof(cl_int));
  const cl::Buffer counts(context, CL_MEM_READ_WRITE, cells * sizeof(cl_int));
  const cl::Buffer forces(context, CL_MEM_READ_WRITE, cells * sizeof(cl_float2));
  const cl::Buffer sums(context, CL_MEM_WRITE_ONLY, groups * sizeof(cl_float));
  transfer.enqueueWriteBuffer(particles, CL_TRUE, 0, count * sizeof(Particle), start.data());

  assign_cells.setArg(0, particles);
  assign_cells.setArg(1, cell_of);
  assign_cells.setArg(2, settings);
  count_cells.setArg(0, cell_of);
  count_cells.setArg(1, counts);
  count_cells.setArg(2, settings.count);
  find_forces.setArg(0, counts);
  find_forces.setArg(1, forces);
  find_forces.setArg(2, settings.columns);
  move.setArg(0, particles);
  move.setArg(1, cell_of);
  move.setArg(2, forces);
  move.setArg(3, settings);
  sum_energy.setArg(0, particles);
  sum_energy.setArg(1, sums);
  sum_energy.setArg(2, cl::Local(kGroupSize * sizeof(cl_float)));
  sum_energy.setArg(3, settings.count);

  std::vector<cl_float> energies(groups);
  for (int step = 1; step <= kSteps; ++step) {
    compute.enqueueFillBuffer(counts, cl_int{0}, 0, cells * sizeof(cl_int));
    compute.enqueueNDRangeKernel(assign_cells, cl::NullRange, all_particles, group);
    compute.enqueueNDRangeKernel(count_cells, cl::NullRange, all_particles, group);
    compute.enqueueNDRangeKernel(find_forces, cl::NullRange, all_cells);
    compute.enqueueNDRangeKernel(move, cl::NullRange, all_particles, group);
    std::vector<cl::Event> summed(1);
    compute.enqueueNDRangeKernel(sum_energy, cl::NullRange, all_particles, group, nullptr, summed.data());
    compute.flush();
    transfer.enqueueReadBuffer(sums, CL_TRUE, 0, groups * sizeof(cl_float), energies.data(), &summed);
    std::cout << "step " << step << ": energy " << std::accumulate(energies.begin(), energies.end(), 0.0) << '\n';
  }
  compute.finish();
}

}  // namespace

int main() {
  try {
    simulate({.count = 1000, .columns = 16, .rows = 12, .time_step = 0.01F, .damping = 0.9F});
  } catch (const cl::Error& error) {
    std::cerr << error.what() << " failed with " << error.err() << '\n';
    return 1;
  }
}
