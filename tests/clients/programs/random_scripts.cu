// Runs the scripts in a file through cuRAND's host API, and prints each with its results. A script is a line such as
//   device 161 seed 7 offset 3 normal 5
// which gives where the generator is, its type, and the calls. Whatever follows a colon is ignored.
// random_scripts.txt holds what cuRAND 10.4 gave: for the device on an H200, and for the host without a card.

#include <curand.h>

#include <cmath>
#include <fstream>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

struct Script {
  curandGenerator_t generator = nullptr;
  bool onHost = false;

  /// Prints the first three numbers, the last, and a mean in which each number's place counts.
  template <class T, class... Parameters>
  curandStatus_t show(curandStatus_t (*generate)(curandGenerator_t, T*, size_t, Parameters...), size_t count,
                      Parameters... parameters) {
    std::vector<T> values(count + 1);
    T* output = values.data();
    if (!onHost) cudaMalloc(&output, (count + 1) * sizeof(T));
    const curandStatus_t status = generate(generator, output, count, parameters...);
    if (!onHost && status == CURAND_STATUS_SUCCESS)
      cudaMemcpy(values.data(), output, count * sizeof(T), cudaMemcpyDeviceToHost);
    if (!onHost) cudaFree(output);
    if (status != CURAND_STATUS_SUCCESS) return status;
    double sum = 0;
    for (size_t i = 0; i < count; ++i) {
      if (i < 3 || i + 1 == count) std::cout << ' ' << values[i];
      sum += values[i] * double(i % 7 + 1);
    }
    if (count > 4) std::cout << ' ' << sum / std::sqrt(count);
    return status;
  }

  curandStatus_t call(const std::string& name, unsigned long long n) {
    if (name == "seed") return curandSetPseudoRandomGeneratorSeed(generator, n);
    if (name == "offset") return curandSetGeneratorOffset(generator, n);
    if (name == "ordering") return curandSetGeneratorOrdering(generator, curandOrdering_t(n));
    if (name == "start") return curandGenerateSeeds(generator);
    if (name == "dimensions") return curandSetQuasiRandomGeneratorDimensions(generator, n);
    if (name == "bits") return show(curandGenerate, n);
    if (name == "bits64") return show(curandGenerateLongLong, n);
    if (name == "uniform") return show(curandGenerateUniform, n);
    if (name == "uniform64") return show(curandGenerateUniformDouble, n);
    if (name == "normal") return show(curandGenerateNormal, n, 1.0f, 2.0f);
    if (name == "normal64") return show(curandGenerateNormalDouble, n, 1.0, 2.0);
    if (name == "lognormal") return show(curandGenerateLogNormal, n, 1.0f, 0.5f);
    if (name == "lognormal64") return show(curandGenerateLogNormalDouble, n, 1.0, 0.5);
    return show(curandGeneratePoisson, n, std::stod(name));  // The name is the mean.
  }
};

int main(int, char** arguments) {
  std::ifstream file(arguments[1]);
  std::cout.precision(10);
  for (std::string line; std::getline(file, line);) {
    line = line.substr(0, line.find(':'));
    std::istringstream words(line);
    std::string word;
    unsigned long long number = 0;
    words >> word >> number;
    Script script{nullptr, word == "host"};
    (script.onHost ? curandCreateGeneratorHost : curandCreateGenerator)(&script.generator, curandRngType_t(number));
    std::cout << line << ':';
    while (words >> word >> number) {
      if (const curandStatus_t status = script.call(word, number)) std::cout << " status " << status;
    }
    std::cout << std::endl;
    curandDestroyGenerator(script.generator);
  }
}
