using System;
using System.IO;
using System.Linq;
using Google.Protobuf;
using Sinew;
using Sinew.V1;
using static Harness;

static class SceneTest {
  public static void GivesTheConformanceFramesAfterWrongGuesses() {
    using EmbeddedScene scene = EmbeddedScene.Create(Conformance.Scene);
    using var confirmed = new Checkpoint();
    FrameView frame = default;
    foreach (string stem in Conformance.Stems) {
      scene.Save(confirmed);
      scene.Step(new Tick());
      scene.RollBack(confirmed);
      frame = scene.Step(Conformance.Tick(stem));
      Same(File.ReadAllBytes(stem + ".frame.pb"), frame.Bytes.ToArray(), stem);
    }
    Equal(Conformance.Checksum, frame.Checksum);
  }

  public static void GoesOnAlikeFromASnapshot() {
    using EmbeddedScene scene = EmbeddedScene.Create(Mannequins("{'checksum': true}"));
    for (ulong n = 1; n < 10; ++n) scene.Step(Walk(n));
    using EmbeddedScene twin = EmbeddedScene.Restore(scene.Snapshot());
    Equal(scene.Step(Walk(10)).ToMessage(), twin.Step(Walk(10).ToByteArray()).ToMessage());
  }

  public static void InspectsAndCastsRaysWithoutReplacingTheFrame() {
    using EmbeddedScene scene = EmbeddedScene.Create(Mannequins("{}"));
    FrameView frame = scene.Step(Walk(1));
    var question = new InspectSceneRequest { Output = new Output { World = { "head" } } };
    Double3 head = scene.Inspect(question).Sessions[1].World["head"].Translation.ToDouble3();
    var ray =
        new Ray { Origin = new Vec3(head.X, head.Y + 0.1, 5), Direction = new Vec3(0, 0, -1) };
    RayResultView hit = scene.Raycast(new RaycastRequest { Rays = { ray } }).Rays[0];
    Equal((RayResult.Types.Outcome.Hitbox, 2ul, "head"), (hit.Outcome, hit.Session, hit.Hitbox));
    Same(new ulong[] { 1, 2 }, frame.Sessions.Select(result => result.Id));
  }

  public static void RefusesAViewOfAnEarlierFrame() {
    using EmbeddedScene scene = EmbeddedScene.Create(Mannequins("{}"));
    SessionResultView old = scene.Step(Walk(1)).Sessions[0];
    FrameView frame = scene.Step(Walk(2));
    Expect(Throws<InvalidOperationException>(() => _ = old.Id).Message.StartsWith("stale-view"),
           "the cause");
    scene.Dispose();
    Equal(2ul, frame.Number, "a view outlives its scene");
    Throws<ObjectDisposedException>(() => scene.Step(Walk(3)));
  }

  public static void GivesTheEnginesRefusals() {
    Scene description = Conformance.Scene;
    using EmbeddedScene scene = EmbeddedScene.Create(description);
    Equal(StatusCode.InvalidArgument,
          Refused("malformed", () => scene.Step(new byte[] { 255 })).Status);
    Refused("tick-out-of-order", () => scene.Step(new Tick { Number = 7 }));
    Refused("snapshot-cut-off", () => EmbeddedScene.Restore(scene.Snapshot().AsSpan(0, 40)));
    Setting[] limits = { new("rigs", 9), new("bones", 1) };
    string tooMany =
        Throws<SinewException>(() => EmbeddedScene.Create(description, limits)).Message;
    Expect(tooMany.Contains("`bones` of 1"), tooMany);
    string odd =
        Refused("unknown-field", () => EmbeddedScene.Create(description, new Setting("骨", 1)))
            .Message;
    Expect(odd.Contains("骨"), odd);
    using var empty = new Checkpoint();
    Throws<SinewException>(() => scene.RollBack(empty));
    Equal(1ul, scene.Step(new Tick()).Number, "nothing was applied");
  }

  public static void IsOfThePackagesVersion() {
    Equal(typeof(EmbeddedScene).Assembly.GetName().Version.ToString(3), EmbeddedScene.Version);
  }

  public static void MessagesKeepMinusZeroAndLongNames() {
    var sent = new Tick();
    string name = string.Concat(Enumerable.Range(0, 40));
    sent.Entities[name] = new Transform { Translation = new Vec3(-0.0, 0, 1),
                                          Rotation = new Quat(-0f, 0, 0.6f, 0.8f) };
    Transform got = Tick.Parser.ParseFrom(sent.ToByteArray()).Entities[name];
    Expect(double.IsNegative(got.Translation.X) && float.IsNegative(got.Rotation.X), "-0");
    Equal(sent.Entities[name], got);
  }
}
