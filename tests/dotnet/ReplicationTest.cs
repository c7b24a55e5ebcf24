using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Runtime.InteropServices;
using Google.Protobuf.WellKnownTypes;
using Sinew;
using Sinew.V1;
using static Harness;

static class ReplicationTest {
  sealed class Broadcast : IDisposable {
    public readonly EmbeddedScene Scene;
    public readonly ReplicationSource Source;
    public readonly ReplicationEncoder Encoder;
    public readonly ReplicationDecoder Decoder;

    public Broadcast() {
      Scene description = Mannequins("{'bones': 'MOVING', 'world': ['leftHand', 'rightFoot']}");
      Scene = EmbeddedScene.Create(description);
      Source = new ReplicationSource(description);
      Encoder = Source.CreateEncoder();
      Decoder = new ReplicationDecoder(Encoder.Setup());
    }

    public FrameView Step(Tick tick) {
      FrameView frame = Scene.Step(tick);
      Source.Add(tick, frame);
      return frame;
    }

    public void Deliver(double now, int maxBytes = 1200) {
      Expect(Decoder.Receive(Encoder.Encode(maxBytes), now), Decoder.Refusal);
      Expect(Encoder.Acknowledge(Decoder.Acknowledgement()), Encoder.Refusal);
    }

    // Who is there after two more ticks.
    public ulong[] Seen(ref ulong number) {
      for (int i = 0; i < 2; ++i) {
        Step(Walk(++number, 3));
        Deliver(number / 60.0);
      }
      return Decoder.SampleAt(number).Poses.ToArray().Select(pose => pose.Id).ToArray();
    }

    public void Dispose() {
      foreach (IDisposable part in new IDisposable[] { Source, Encoder, Decoder, Scene })
        part.Dispose();
    }
  }

  public static void ReadsTheConformanceFile() {
    var lines = File.ReadLines("examples/replication/version_1.jsonl")
                    .Select(line => Struct.Parser.ParseJson(line).Fields)
                    .ToArray();
    static byte[] Bytes(Value value) => Convert.FromBase64String(value.StringValue);
    using var decoder = new ReplicationDecoder(Bytes(lines[0]["setup"]));
    foreach (var line in lines.Skip(1)) {
      string outcome = line["outcome"].StringValue;
      Equal(outcome != "refused", decoder.Receive(Bytes(line["packet"]), 0), decoder.Refusal);
      Equal(outcome == "refused", decoder.Refusal != "");
      Same(Bytes(line["acknowledgement"]), decoder.Acknowledgement().ToArray());
      if (outcome != "taken")
        continue;
      ReplicatedPose[] poses = decoder.SampleAt((ulong)line["tick"].NumberValue).Poses.ToArray();
      Equal(line["poses"].ListValue.Values.Count, poses.Length);
      for (int i = 0; i < poses.Length; ++i)
        ExpectPose(line["poses"].ListValue.Values[i].StructValue, poses[i], decoder);
    }
    Equal(3, lines.Skip(1).Select(line => line["outcome"]).Distinct().Count(), "every outcome");
  }

  // Joints are placed by forward kinematics of its own, from the decoder's skeleton.
  public static void KeepsJointsWithinACentimetreOverALossyLink() {
    using var broadcast = new Broadcast();
    var random = new Random(1);
    int judged = 0;
    for (ulong n = 1; n <= 300; ++n) {
      FrameView frame = broadcast.Step(Walk(n, 5));
      if (n % 3 != 0)
        continue;
      if (random.Next(5) == 0) {
        broadcast.Encoder.Encode(1200);
        continue;
      }
      broadcast.Deliver(n / 60.0);
      ReplicatedPose[] poses = broadcast.Decoder.SampleAt(n).Poses.ToArray();
      for (int i = 0; i < poses.Length; ++i) {
        foreach (var (bone, wanted) in frame.Sessions[i].World) {
          Double3 got =
              PlaceOf(bone, poses[i], broadcast.Decoder.Skeletons[poses[i].Skeleton].Bones);
          float miss = ((Vector3)(got - wanted.Translation.ToDouble3())).Length();
          Expect(miss < 0.01, $"{bone} within 1 cm at tick {n}, not {miss}");
          ++judged;
        }
      }
    }
    Expect(judged > 600, "joints to judge");
    ReplicatedView view = broadcast.Decoder.Sample(5);
    Expect(view.Tick > 270 && view.Tick < 300, $"a moment behind the packets, not {view.Tick}");
    broadcast.Decoder.Sample(5.01);
    Throws<InvalidOperationException>(() => _ = view.Poses.Length);
  }

  public static void ShowsOnlyWhatTheViewerMaySee() {
    using var broadcast = new Broadcast();
    ulong number = 0;
    broadcast.Encoder.ShowAllBut(new ulong[] { 2 });
    Same(new ulong[] { 1, 3 }, broadcast.Seen(ref number));
    broadcast.Encoder.ShowOnly(new ulong[] { 2 });
    Same(new ulong[] { 2 }, broadcast.Seen(ref number));
    broadcast.Encoder.ShowAllBut(default);
    Same(new ulong[] { 1, 2, 3 }, broadcast.Seen(ref number));
  }

  public static void SendsTheNearestFirst() {
    using var broadcast = new Broadcast();
    broadcast.Encoder.Place(new Double3(40, 0, 0));
    broadcast.Step(Walk(1, 40));
    broadcast.Deliver(0, maxBytes: 400);
    ulong[] ids = broadcast.Decoder.SampleAt(1).Poses.ToArray().Select(pose => pose.Id).ToArray();
    Expect(ids.Contains(40ul) && !ids.Contains(1ul), string.Join(" ", ids));
  }

  public static void TakesANewRigByAnotherSetup() {
    using var broadcast = new Broadcast();
    byte[] first = broadcast.Encoder.Setup();
    var tick = new Tick { Rigs = { ["arm"] = Conformance.Scene.Rigs["arm"] } };
    tick.Spawn.Add(new Spawn { Id = 9, Rig = "arm" });
    broadcast.Source.Add(tick, broadcast.Scene.Step(tick).ToMessage());
    broadcast.Decoder.Update(broadcast.Encoder.Setup());
    broadcast.Decoder.Update(first);
    broadcast.Deliver(0);
    ReplicatedPose pose = broadcast.Decoder.SampleAt(1).Poses[0];
    Equal(("arm", 5), (pose.Rig, pose.Rotations.Length));
  }

  public static void RefusesAStrangersBytesAndGoesOn() {
    using var broadcast = new Broadcast();
    ulong number = 0;
    broadcast.Seen(ref number);
    var random = new Random(2);
    for (int size = 0; size < 100; ++size) {
      var noise = new byte[size];
      random.NextBytes(noise);
      Expect(!broadcast.Decoder.Receive(noise, 0) && broadcast.Decoder.Refusal != "", "a refusal");
      Expect(!broadcast.Encoder.Acknowledge(noise) && broadcast.Encoder.Refusal != "", "a refusal");
    }
    Throws<SinewException>(() => new ReplicationDecoder(new byte[] { 255 }));
    Refused("out-of-range", () => broadcast.Encoder.Encode(-1));
    Same(new ulong[] { 1, 2, 3 }, broadcast.Seen(ref number));
  }

  public static void MakesNoGarbage() {
    using var broadcast = new Broadcast();
    broadcast.Step(Walk(1));
    Tick tick = Walk(0);
    int bones = 0;
    void Step(ulong n) {
      tick.Updates[0].Root.Translation.Z = 0.02 * n;
      broadcast.Step(tick);
      broadcast.Deliver(n / 60.0);
      foreach (ReplicatedPose pose in broadcast.Decoder.Sample(n / 60.0).Poses)
        bones += pose.Rotations.Length;
    }
    Equal(0, GarbageTest.BytesOf(Step));
    Expect(bones > 10_000, "poses");
  }

  static void ExpectPose(Struct wanted, ReplicatedPose got, ReplicationDecoder decoder) {
    void ExpectNear(string key, IEnumerable<double> numbers) {
      double[] stored = wanted.Fields[key].ListValue.Values.Select(v => v.NumberValue).ToArray();
      Equal(stored.Length, numbers.Count(), key);
      Expect(stored.Zip(numbers, (a, b) => Math.Abs(a - b) < 1e-6).All(near => near), key);
    }
    Equal(wanted.Fields["id"].StringValue, got.Id.ToString());
    Equal(decoder.Skeletons[(int)wanted.Fields["skeleton"].NumberValue].Rig, got.Rig);
    var (t, q, s) = (got.RootPosition, got.RootRotation, got.RootScale);
    ExpectNear("root", new[] { t.X, t.Y, t.Z, q.X, q.Y, q.Z, q.W, s.X, s.Y, s.Z });
    ExpectNear("rotations", Numbers(got.Rotations));
    ExpectNear("translations", Numbers(got.Translations));
    ExpectNear("scales", Numbers(got.Scales));
  }

  static IEnumerable<double> Numbers<T>(ReadOnlySpan<T> values)
      where T : struct {
    return MemoryMarshal.Cast<T, float>(values).ToArray().Select(value => (double)value);
  }

  static Double3 PlaceOf(string name, ReplicatedPose pose, IList<Bone> bones) {
    Vector3 point = Vector3.Zero;
    while (name != "") {
      int i = bones.IndexOf(bones.First(bone => bone.Name == name));
      point = Vector3.Transform(point * pose.Scales[i], pose.Rotations[i]) + pose.Translations[i];
      name = bones[i].Parent;
    }
    return pose.RootPosition + Vector3.Transform(point * pose.RootScale, pose.RootRotation);
  }
}
