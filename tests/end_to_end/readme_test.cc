#include <gtest/gtest.h>

#include "sinew/v1/service.pb.h"
#include "tests/support/oracle.h"
#include "tests/support/paths.h"
#include "tests/support/workspace.h"

namespace sinew::test {
namespace {

// The here-document that the README gives to grpcurl. Empty if there is none.
std::string ReadmeRequest() {
  const std::string readme = Contents(InCheckout("README.md"));
  const std::string opening = " sinew.v1.IkService/Solve <<'EOF'\n";
  const size_t start = readme.find(opening, readme.find("grpcurl -plaintext -d @ "));
  if (start == std::string::npos) return "";
  const std::string rest = readme.substr(start + opening.size());
  return rest.substr(0, rest.find("\nEOF\n"));
}

TEST(ReadmeTest, GrpcurlGetsASolvedArmByReflectionAlone) {
  if (!IsOnPath("grpcurl")) GTEST_SKIP() << "no grpcurl on PATH";
  const std::string request = ReadmeRequest();
  ASSERT_NE(request, "");

  const ServerProcess server(ProgramPath("sinewd"));
  const ProcessResult result =
      RunProcess({"grpcurl", "-plaintext", "-d", "@", server.address(), "sinew.v1.IkService/Solve"},
                 {.input = request});
  ASSERT_EQ(result.exit_code, 0) << result.err;

  const v1::Scenario scenario = FromJson<v1::SolveRequest>(request).scenario();
  ASSERT_EQ(scenario.scene().rigs_size(), 1);
  const v1::SessionUpdate& update = scenario.ticks().at(0).updates().at(0);
  const Eigen::Vector3d hand = ToEigen(update.targets().at("hand").position());
  Oracle arm(scenario.scene().rigs().begin()->second);
  arm.Place(update.root());
  const double length = arm.Distance("shoulder", "elbow") + arm.Distance("elbow", "wrist");
  EXPECT_GT((arm.Position("wrist") - hand).norm(), 0.1 * length);

  const v1::Frame frame = FromJson<v1::SolveResponse>(result.out).frames().at(0);
  EXPECT_EQ(frame.problems_size(), 0);
  arm.Lay(frame.sessions().at(0).pose());
  EXPECT_LT((arm.Position("wrist") - hand).norm(), 1e-4 * length);
}

}  // namespace
}  // namespace sinew::test
