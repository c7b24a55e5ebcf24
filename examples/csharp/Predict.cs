// Predict.exe SCENE.pb TICK.pb...
//
// Plays ticks as a predicting client does: it guesses each, rolls back when the real one arrives,
// and steps that. It prints the last frame's checksum, which is the server's.
using System;
using System.IO;
using Sinew;

static class Predict {
  static int Main(string[] files) {
    if (files.Length < 2) {
      Console.Error.WriteLine("usage: Predict.exe SCENE.pb TICK.pb...");
      return 1;
    }
    try {
      Console.WriteLine(Play(files));
      return 0;
    } catch (Exception error) when (error is SinewException || error is IOException) {
      Console.Error.WriteLine("error: " + error.Message);
      return 1;
    }
  }

  static ulong Play(string[] files) {
    using (EmbeddedScene scene = EmbeddedScene.Create(File.ReadAllBytes(files[0]))) using (
        Checkpoint confirmed = new Checkpoint()) {
      byte[] noNews = {};
      byte[] frame = {};
      for (int i = 1; i < files.Length; ++i) {
        scene.Save(confirmed);
        scene.Step(noNews);

        scene.RollBack(confirmed);
        frame = scene.Step(File.ReadAllBytes(files[i]));
      }
      return ChecksumOf(frame);
    }
  }

  // With Google.Protobuf, this is Sinew.V1.Frame.Parser.ParseFrom(frame).Checksum.
  static ulong ChecksumOf(byte[] frame) {
    const ulong ChecksumField = 5, Varint = 0, Fixed64 = 1, Delimited = 2;
    for (int at = 0; at < frame.Length;) {
      ulong tag = ReadVarint(frame, ref at);
      if (tag >> 3 == ChecksumField)
        return BitConverter.ToUInt64(frame, at);
      ulong type = tag & 7;
      ulong value = type == Varint || type == Delimited ? ReadVarint(frame, ref at) : 0;
      if (type != Varint)
        at += type == Delimited ? (int)value : type == Fixed64 ? 8 : 4;
    }
    return 0;
  }

  static ulong ReadVarint(byte[] bytes, ref int at) {
    ulong value = 0;
    for (int shift = 0;; shift += 7) {
      value |= (ulong)(bytes[at] & 0x7F) << shift;
      if (bytes[at++] < 0x80)
        return value;
    }
  }
}
