using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Numerics;
using Google.Protobuf;
using Google.Protobuf.WellKnownTypes;
using Sinew;
using Sinew.V1;
using static Harness;

static class ColumnsTest {
  public static void PackAsTheConformanceFilesDo() {
    foreach (var (stem, numbers, i) in Blocks("tick")) {
      Block wanted = Conformance.Tick(stem).Blocks[i];
      var block = new Block { IdsColumn = Ids(numbers) };
      Equal(wanted.Ids, block.Ids, stem);
      block.RootPositionsColumn = Positions(numbers, "root_positions");
      Equal(wanted.RootPositions, block.RootPositions, stem);
      block.RootRotationsColumn = Rotations(numbers, "root_rotations");
      Equal(wanted.RootRotations, block.RootRotations, stem);

      Quaternion[] rotations = Rotations(numbers, "rotations");
      var packed = new byte[rotations.Length * RotationPacking.BytesOf(wanted.RotationFormat)];
      RotationPacking.Pack(rotations, wanted.RotationFormat, packed);
      Same(wanted.Rotations, packed, stem);
    }
  }

  public static void UnpackAsTheConformanceFilesDo() {
    foreach (var (stem, numbers, i) in Blocks("frame")) {
      ResultBlock block = Conformance.Frame(stem).Blocks[i];
      Same(Ids(numbers), block.IdsColumn.Span.ToArray(), stem);
      Same(Positions(numbers, "world_positions"), block.WorldPositionsColumn.Span.ToArray(), stem);
      Same(Rotations(numbers, "world_rotations"), block.WorldRotationsColumn.Span.ToArray(), stem);

      Quaternion[] wanted = Rotations(numbers, "rotations"), got = new Quaternion[wanted.Length];
      RotationPacking.Unpack(block.Rotations.Span, block.RotationFormat, got);
      Expect(wanted.Zip(got, (a, b) => (a - b).Length()).All(miss => miss < 1e-6), stem);
    }
  }

  public static void PackWithTheEnginesBits() {
    using EmbeddedScene scene =
        EmbeddedScene.Create(Mannequins("{'form': 'BLOCKS', 'bones': 'ALL'}"));
    Quaternion[] rotations = scene.Step(Walk(1, 200)).Blocks[0].Rotations.ToArray();
    foreach (var format in new[] { RotationFormat.SmallestThree32,
                                   RotationFormat.SmallestThree48 }) {
      Output output = Mannequins("{'form': 'BLOCKS', 'bones': 'ALL'}").Output;
      output.RotationFormat = format;
      ResultBlockView block = scene.Inspect(new InspectSceneRequest { Output = output }).Blocks[0];
      var packed = new byte[rotations.Length * RotationPacking.BytesOf(format)];
      RotationPacking.Pack(rotations, format, packed);
      Expect(block.RotationsBytes.SequenceEqual(packed), $"the engine's {format}");
      Refused("wrong-type", () => _ = block.Rotations.Length);
      Refused("wrong-type", () => _ = block.ToMessage().RotationsColumn);
    }
  }

  public static void FollowTheirArrays() {
    var ids = new ulong[] { 1, 2, 3 };
    var block = new Block { IdsColumn = ids.AsMemory(1) };
    ids[2] = 9;
    Same(new ulong[] { 2, 9 },
         Block.Parser.ParseFrom(block.ToByteArray()).IdsColumn.Span.ToArray());
    Equal(block, Block.Parser.ParseJson(block.ToString()));
  }

  public static void RefuseWhatDoesNotFit() {
    const RotationFormat Small = RotationFormat.SmallestThree32;
    Refused("wrong-length", () => _ = new Block { Ids = ByteString.CopyFrom(1, 2) }.IdsColumn[0]);
    Refused("wrong-length", () => RotationPacking.Unpack(new byte[5], Small, new Quaternion[1]));
    Refused("out-of-range", () => RotationPacking.Pack(new Quaternion[1], Small, new byte[4]));
    Refused("unknown-enum", () => RotationPacking.BytesOf((RotationFormat)9));
  }

  static List<(string, Struct, int)> Blocks(string side) {
    var found = new List<(string, Struct, int)>();
    foreach (string stem in Conformance.Stems.Where(stem => File.Exists(stem + ".numbers.json"))) {
      Value blocks = Struct.Parser.ParseJson(File.ReadAllText(stem + ".numbers.json")).Fields[side];
      found.AddRange(blocks.ListValue.Values.Select((block, i) => (stem, block.StructValue, i)));
    }
    Expect(found.Count >= 4, "blocks to check");
    return found;
  }

  static Value[] Leaves(Struct block, string name) {
    static IEnumerable<Value> Of(Value value) =>
        value.ListValue?.Values.SelectMany(Of) ?? new[] { value };
    return block.Fields.TryGetValue(name, out Value all) ? Of(all).ToArray() : new Value[0];
  }

  static ulong[] Ids(Struct block) =>
      Leaves(block, "ids").Select(id => ulong.Parse(id.StringValue)).ToArray();

  static T[] Rows<T>(Struct block, string name, int width, Func<double[], T> make) {
    double[] all = Leaves(block, name).Select(value => value.NumberValue).ToArray();
    return Enumerable.Range(0, all.Length / width)
        .Select(row => make(all.AsSpan(row * width, width).ToArray()))
        .ToArray();
  }

  static Double3[] Positions(Struct block, string name) => Rows(block, name, 3,
                                                                v => new Double3(v[0], v[1], v[2]));

  static Quaternion[] Rotations(Struct block, string name) =>
      Rows(block, name, 4, q => new Quaternion((float)q[0], (float)q[1], (float)q[2], (float)q[3]));
}
