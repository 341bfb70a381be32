// Loops, reductions, scans, teams and scratch memory in Kokkos. An argument plants a mistake.

#include <Kokkos_Core.hpp>
#include <cstdio>
#include <string>

constexpr int kCount = 20000, kRows = 64, kColumns = 128;

bool loopsAreRight(int shift) {
  const Kokkos::View<int*> values("values", kCount), sums("sums", kCount);
  Kokkos::parallel_for(
      "fill", kCount, KOKKOS_LAMBDA(int i) {
        values(i + shift) = i % 7;  // shifted
      });
  long total = 0, expected = 0;
  Kokkos::parallel_reduce("total", kCount, KOKKOS_LAMBDA(int i, long& sum) { sum += values(i); }, total);
  Kokkos::parallel_scan(
      "running sums", kCount, KOKKOS_LAMBDA(int i, int& sum, bool isFinal) {
        if (isFinal) sums(i) = sum;
        sum += values(i);
      });
  const auto onHost = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), sums);
  bool isRight = true;
  for (int i = 0; i < kCount; expected += i++ % 7) isRight &= onHost(i) == expected;
  return isRight && total == expected;
}

bool teamsAreRight(bool waits) {
  using Policy = Kokkos::TeamPolicy<>;
  using Scratch = Kokkos::View<int*, Kokkos::DefaultExecutionSpace::scratch_memory_space, Kokkos::MemoryUnmanaged>;
  const Kokkos::View<int*> results("results", kRows);
  Kokkos::parallel_for(
      "teams", Policy(kRows, kColumns).set_scratch_size(0, Kokkos::PerTeam(Scratch::shmem_size(kColumns))),
      KOKKOS_LAMBDA(const Policy::member_type& team) {
        const Scratch row(team.team_scratch(0), kColumns);
        row(team.team_rank()) = team.league_rank();  // shared with the team
        if (waits) team.team_barrier();
        int total = 0;
        Kokkos::parallel_reduce(
            Kokkos::TeamThreadRange(team, kColumns), [&](int i, int& sum) { sum += row(kColumns - 1 - i); }, total);
        Kokkos::single(Kokkos::PerTeam(team), [&] { results(team.league_rank()) = total; });
      });
  const auto onHost = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), results);
  return onHost(kRows - 1) == (kRows - 1) * kColumns;
}

template <class Layout>
bool rowsAreRight() {
  const Kokkos::View<float**, Layout> matrix("matrix", kCount, kColumns);
  Kokkos::deep_copy(matrix, 1);
  const Kokkos::View<float*> sums("row sums", kCount);
  Kokkos::parallel_for(
      "rows", kCount, KOKKOS_LAMBDA(int row) {
        float sum = 0;
        for (int column = 0; column < kColumns; ++column) sum += matrix(row, column);  // along a row
        sums(row) = sum;
      });
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), sums)(kCount - 1) == kColumns;
}

int main(int count, char** arguments) {
  const std::string mistake = count > 1 ? arguments[1] : "";
  const Kokkos::ScopeGuard kokkos;
  const bool isRight = loopsAreRight(mistake == "overrun"    ? 1
                                     : mistake == "underrun" ? -1
                                                             : 0) &&
                       teamsAreRight(mistake != "race") &&
                       (mistake == "layout" ? rowsAreRight<Kokkos::LayoutRight>() : rowsAreRight<Kokkos::LayoutLeft>());
  std::puts(isRight ? "right" : "wrong");
}
