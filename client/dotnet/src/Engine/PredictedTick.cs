using System;
using System.Collections.Generic;
using Google.Protobuf;
using Sinew.V1;

namespace Sinew {
  /// <summary>One tick of a Predictor's history. It is used again for a later tick.</summary>
  sealed class PredictedTick {
    readonly ByteBuffer bytes = new();
    readonly List<ulong> despawned = new();

    public Checkpoint Before { get; } = new();

    /// <summary>The tick, with no number: the scene counts for itself.</summary>
    public ReadOnlySpan<byte> Bytes => bytes.Contents;

    public ulong FrameChecksum { get; private set; }

    /// <summary>Each session's latest, since a frame can leave a session out.</summary>
    public Dictionary<ulong, ulong> Checksums { get; } = new();

    /// <summary>The server's sessions as of this tick, which go in ahead of the next.</summary>
    public Dictionary<ulong, (ByteString State, ulong Checksum)> Repairs { get; set; } = new();

    public Tick GetTick(ulong number) {
      Tick tick = Tick.Parser.ParseFrom(Bytes);
      tick.Number = number;
      return tick;
    }

    public void SetTick(Tick tick) {
      // The tick may be shared, so it is left as it is. Of two values of a field, the last counts.
      Span<byte> whole = bytes.Resize(tick.CalculateSize() + 2);
      tick.WriteTo(whole[..^ 2]);
      whole[^2] = Tick.NumberFieldNumber << 3;
      whole[^1] = 0;
      despawned.Clear();
      for (int i = 0; i < tick.Despawn.Count; ++i) despawned.Add(tick.Despawn[i]);
    }

    public void SetChecksums(PredictedTick previous, FrameView frame) {
      FrameChecksum = frame.Checksum;
      Checksums.Clear();
      foreach (var (id, checksum) in previous.Checksums) Checksums[id] = checksum;
      foreach (var (id, repair) in previous.Repairs) Checksums[id] = repair.Checksum;
      foreach (ulong id in despawned) Checksums.Remove(id);
      foreach (SessionResultView result in frame.Sessions) {
        if (result.Checksum != 0)
          Checksums[result.Id] = result.Checksum;
      }
      foreach (ResultBlockView block in frame.Blocks)
        AddRows(block.Ids, block.Checksums, Checksums);
    }

    /// <summary>False for a session that is not predicted. A checksum of 0 is unknown.</summary>
    public bool Differs(ulong id, ulong theirs) {
      if (!Checksums.TryGetValue(id, out ulong ours))
        return false;
      return theirs == 0 ||
             theirs != (Repairs.TryGetValue(id, out var done) ? done.Checksum : ours);
    }

    public static void AddRows(ReadOnlySpan<ulong> ids, ReadOnlySpan<ulong> checksums,
                               Dictionary<ulong, ulong> into) {
      if (!checksums.IsEmpty && checksums.Length != ids.Length) {
        throw SinewException.Invalid(
            $"wrong-length: checksums: a block has {checksums.Length} for {ids.Length} ids");
      }
      for (int row = 0; row < checksums.Length; ++row) into[ids[row]] = checksums[row];
    }
  }
}

namespace Sinew.V1 {
  partial struct FrameView {
    // A copy in `buffer`. The engine writes the number first.
    internal FrameView Renumbered(ulong number, AnswerBuffer buffer) {
      int end = 0;
      wire.Next(Frame.NumberFieldNumber, ref end);
      ReadOnlySpan<byte> rest = Bytes[end..];
      int head = 1 + CodedOutputStream.ComputeUInt64Size(number);
      Span<byte> copy = buffer.Start(head + rest.Length);
      copy[0] = Frame.NumberFieldNumber << 3;
      for (int i = 1; i < head; ++i, number >>= 7)
        copy[i] = (byte)(number > 0x7F ? number | 0x80 : number);
      rest.CopyTo(copy[head..]);
      return new FrameView(buffer.Slice(0, copy.Length));
    }
  }
}
