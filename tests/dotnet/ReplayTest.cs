using System;
using System.Collections;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using Google.Protobuf;
using Google.Protobuf.Reflection;
using Sinew;
using Sinew.V1;
using static Harness;

static class ReplayTest {
  // Every tick goes through the generated messages, so they must keep each bit.
  public static void ThePinnedRecordingGivesThePinnedChecksum() {
    foreach (ulong threads in new ulong[] { 1, 2 }) {
      ulong sum = 0xCBF29CE484222325;
      foreach (FrameView frame in Replay(threads)) {
        foreach (byte each in Essence(frame.ToMessage()).ToByteArray())
          sum = (sum ^ each) * 0x100000001B3;
      }
      Console.WriteLine($"the pinned recording, with threads = {threads}: {sum:x16}");
      Equal(File.ReadAllText("tests/replay/everything.checksum").Trim(), $"{sum:x16}");
    }
  }

  // The recording has every part of a frame.
  public static void ViewsReadWhatTheParserReads() {
    var seen = new HashSet<string>();
    foreach (FrameView frame in Replay(1)) Compare(frame.ToMessage(), frame, seen);
    Expect(seen.Count >= 20, "many types of message, not " + string.Join(" ", seen));
  }

  static IEnumerable<FrameView> Replay(ulong threads) {
    const int Head = 12, Tail = 4, LengthAt = 5;
    byte[] file = File.ReadAllBytes("tests/replay/everything.rec");
    EmbeddedScene scene = null;
    for (int at = 0, length; at < file.Length; at += Head + length + Tail) {
      length = BitConverter.ToInt32(file, at + LengthAt);
      Tick tick = Record.Parser.ParseFrom(file, at + Head, length).Tick;
      scene ??= EmbeddedScene.Create(tick.Open, new Setting("threads", threads));
      tick.Open = null;
      yield return scene.Step(tick);
    }
    scene.Dispose();
  }

  // As in recording/difference.cc.
  static Frame Essence(Frame frame) {
    static void DropWords(SolverDiagnostics solver) {
      solver.Status = solver.Error = "";
      foreach (SolverDiagnostics part in solver.Parts) DropWords(part);
    }
    foreach (Problem problem in frame.Problems) problem.Message = "";
    foreach (var curves in frame.Sessions.Select(result => result.Curves)) {
      foreach (var curve in curves.Where(each => each.Value == 0).ToArray())
        curves.Remove(curve.Key);
    }
    foreach (SetDiagnostics set in frame.Sessions.SelectMany(result => result.Sets)) {
      foreach (SolverDiagnostics solver in set.Solvers) DropWords(solver);
      foreach (ProcessorDiagnostics processor in set.Processors) processor.Label = "";
    }
    return frame;
  }

  static void Compare(object wanted, object got, HashSet<string> seen) {
    if (wanted is not IMessage message) {
      Equal(wanted, got);
      return;
    }
    seen.Add(message.Descriptor.Name);
    foreach (FieldDescriptor field in message.Descriptor.Fields.InDeclarationOrder()) {
      Type view = got.GetType();
      if (view.GetProperty("Has" + field.PropertyName) is PropertyInfo has)
        Equal(field.Accessor.HasValue(message), has.GetValue(got), field.FullName);
      PropertyInfo property =
          view.GetProperty(field.PropertyName + "Bytes") ?? view.GetProperty(field.PropertyName);
      object value = field.Accessor.GetValue(message);
      if (property.PropertyType.Name.StartsWith("ReadOnlySpan")) {
        IEnumerable<byte> bytes =
            value as ByteString ?? ((IEnumerable<float>)value).SelectMany(BitConverter.GetBytes);
        Same(bytes, SpanBytes(property, got), field.FullName);
      } else if (field.IsRepeated) {
        object[] items = Flatten(value), read = Flatten(property.GetValue(got));
        Equal(items.Length, read.Length, field.FullName);
        for (int i = 0; i < items.Length; ++i) Compare(items[i], read[i], seen);
      } else if (value != null) {
        Compare(value, property.GetValue(got), seen);
      }
    }
  }

  // A list's items, or a map's keys and values.
  static object[] Flatten(object list) {
    static object[] Parts(object item) {
      Type type = item.GetType();
      if (!type.Name.StartsWith("KeyValuePair"))
        return new[] { item };
      return new[] { "Key", "Value" }.Select(p => type.GetProperty(p).GetValue(item)).ToArray();
    }
    return ((IEnumerable)list).Cast<object>().SelectMany(Parts).ToArray();
  }

  // Reflection cannot box a span.
  delegate ReadOnlySpan<T> Getter<TView, T>(ref TView view);

  static byte[] SpanBytes(PropertyInfo property, object view) {
    MethodInfo read =
        typeof(ReplayTest).GetMethod(nameof(Read), BindingFlags.NonPublic | BindingFlags.Static);
    return (byte[])read
        .MakeGenericMethod(view.GetType(), property.PropertyType.GenericTypeArguments[0])
        .Invoke(null, new[] { property, view });
  }

  static byte[] Read<TView, T>(PropertyInfo property, TView view)
      where T : struct {
    var get = (Getter<TView, T>)property.GetMethod.CreateDelegate(typeof(Getter<TView, T>));
    return System.Runtime.InteropServices.MemoryMarshal.AsBytes(get(ref view)).ToArray();
  }
}
