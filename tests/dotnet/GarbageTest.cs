using System;
using System.Linq;
using System.Numerics;
using Sinew;
using Sinew.V1;
using static Harness;

static class GarbageTest {
  const int WarmUp = 200, Ticks = 300;

  static object kept;

  public static void TheMeterSeesOneSmallObject() {
    Expect(BytesOf(n => kept = n == WarmUp + 7 ? new object() : null) > 0, "some bytes");
  }

  // The update period makes each frame's columns another length.
  public static void ACrowdInColumnsMakesNone() {
    const int Count = 100;
    using EmbeddedScene scene = EmbeddedScene.Create(
        Mannequins("{'form': 'BLOCKS', 'bones': 'ALL', 'world': ['head'], 'rotation_format': 1}"));
    Tick first = Walk(1, Count);
    foreach (SessionUpdate update in first.Updates) update.UpdatePeriod = (uint)update.Id % 7;
    scene.Step(first);

    var roots = new Double3[Count];
    var rotations = new Quaternion[Count * 64];
    var block = new Block { RootPositionsColumn = roots };
    block.IdsColumn = Enumerable.Range(1, Count).Select(id => (ulong)id).ToArray();
    block.Targets.Add(new Block.Types.Targets { Slot = "look", PositionsColumn = roots });
    var tick = new Tick { Blocks = { block } };
    using var checkpoint = new Checkpoint();
    int heads = 0;
    void Step(ulong n) {
      for (int i = 0; i < Count; ++i) roots[i] = new Double3(i, 0, 0.02 * n);
      scene.Save(checkpoint);
      scene.Step(tick);
      scene.RollBack(checkpoint);
      foreach (ResultBlockView results in scene.Step(tick).Blocks) {
        ReadOnlySpan<byte> packed = results.RotationsBytes;
        RotationPacking.Unpack(packed, results.RotationFormat,
                               rotations.AsSpan(0, packed.Length / 4));
        if (results.Rig == "hero" && results.World[0] == "head")
          heads += results.WorldPositions.Length;
      }
    }
    Equal(0, BytesOf(Step));
    Expect(heads > Ticks * Count / 4, "results");
  }

  public static void ReadableResultsAndRaysMakeNone() {
    using EmbeddedScene scene = EmbeddedScene.Create(Mannequins("{'world': ['head']}"));
    scene.Step(Walk(1));
    Tick tick = Walk(0);
    var ray = new Ray { Origin = new Vec3(), Direction = new Vec3(0, -1, 0) };
    var rays = new RaycastRequest { Rays = { ray } };
    var question = new InspectSceneRequest { Output = new Output { Checksum = true } };
    int found = 0;
    void Step(ulong n) {
      tick.Updates[0].Root.Translation.Set(new Double3(0, 0.001 * n, 0.02 * n));
      SessionResultView result = scene.Step(tick).Sessions[0];
      foreach (uint bone in result.Pose.Bones) found += (int)bone / 1000;
      foreach (var (name, place) in result.World)
        ray.Origin.Set(place.Translation.ToDouble3() + new Double3(0, 1, 0));
      if (scene.Raycast(rays).Rays[0].Hitbox == "head" && scene.Inspect(question).Checksum != 0)
        ++found;
    }
    Equal(0, BytesOf(Step));
    Equal(WarmUp + Ticks, found);
  }

  public static void PredictionThatAgreesMakesNone() {
    Scene description = Mannequins("{'checksum': true}");
    using EmbeddedScene server = EmbeddedScene.Create(description);
    using EmbeddedScene client = EmbeddedScene.Create(description);
    using var predictor = new Predictor(client, historyTicks: 30);
    server.Step(Walk(1));
    predictor.Step(Walk(1));
    Tick tick = Walk(0);
    var report = new Frame { Sessions = { new SessionResult { Id = 1 } } };
    int agreed = 0;
    void Step(ulong n) {
      tick.Updates[0].Root.Translation.Z = 0.02 * n;
      report.Number = predictor.Step(tick).Number;
      report.Sessions[0].Checksum = server.Step(tick).Sessions[0].Checksum;
      if (predictor.Confirm(report) == Verdict.Agreed)
        ++agreed;
    }
    Equal(0, BytesOf(Step));
    Equal(WarmUp + Ticks, agreed);
  }

  internal static long BytesOf(Action<ulong> step) {
    ulong n = 0;
    while (n < WarmUp) step(++n);
    long before = GC.GetAllocatedBytesForCurrentThread();
    while (n < WarmUp + Ticks) step(++n);
    return GC.GetAllocatedBytesForCurrentThread() - before;
  }
}
