// Client-side prediction with server reconciliation.
//
// The client steps its own scene ahead of the server's, and keeps each tick with a checkpoint from
// before it and the checksums that it gave. The server's word on a tick comes a round trip later.
// Equal checksums mean equal bits, so there is usually nothing to do. Otherwise the server's state
// of the session goes in ahead of the next tick, and the ticks since are stepped again.
using System;
using System.Collections.Generic;
using System.Linq;
using Google.Protobuf;
using Sinew.V1;

namespace Sinew {
  /// <summary>What a report from the server showed.</summary>
  public enum Verdict {
    Agreed,
    /// <summary>Each session that differed has taken the server's state.</summary>
    Repaired,
    /// <summary>A session differs, and the report has no state of it: ask for one.</summary>
    Diverged,
    /// <summary>The tick is no longer in the history.</summary>
    TooOld,
    /// <summary>The tick has not been stepped.</summary>
    TooNew,
  }

  /// <summary>
  /// Steps a scene ahead of the server, and repairs it. The scene's output needs Checksum. Once a
  /// scene has a predictor, step it and roll it back through that alone. When the history is full,
  /// a step and a report that agrees make no garbage.
  /// </summary>
  public sealed class Predictor : IDisposable {
    readonly EmbeddedScene scene;
    readonly int historyTicks;
    // Oldest first. The first is only what the history starts from.
    readonly List<PredictedTick> history = new() { new PredictedTick() };
    PredictedTick spare = new();

    readonly AnswerBuffer answer = new();
    readonly Dictionary<ulong, ulong> reported = new();

    /// <summary>It can go back `historyTicks` ticks, and keeps a checkpoint for each.</summary>
    public Predictor(EmbeddedScene scene, int historyTicks = 120) {
      if (historyTicks < 1) {
        throw SinewException.Invalid(
            $"out-of-range: historyTicks: it is {historyTicks}; give 1 or more");
      }
      this.scene = scene;
      this.historyTicks = historyTicks;
    }

    /// <summary>The newest tick's, after any repair. It lasts until the next change.</summary>
    public FrameView Frame { get; private set; }

    /// <summary>The server's number for the newest tick.</summary>
    public ulong Number { get; private set; }

    /// <summary>
    /// Steps ahead. The first tick's Number can be any that the server will give it, so that a
    /// client can join late. Without one, the numbers are the scene's own.
    /// </summary>
    public FrameView Step(Tick tick) {
      if (Number != 0 && tick.Number != 0 && tick.Number != Number + 1) {
        throw SinewException.Invalid(
            $"out-of-range: number: it is {tick.Number}; the next tick is {Number + 1}");
      }
      PredictedTick next = spare;
      next.Repairs.Clear();
      next.SetTick(tick);
      scene.Save(next.Before);
      FrameView frame = Play(next, history[history.Count - 1]);

      history.Add(next);
      if (history.Count > historyTicks + 1) {
        spare = history[0];
        history.RemoveAt(0);
      } else {
        spare = new PredictedTick();
      }
      Number = Number != 0 ? Number + 1 : tick.Number != 0 ? tick.Number : frame.Number;
      return Show(frame);
    }

    /// <summary>
    /// Compares a tick with the server's, and repairs each session that differs and has a State.
    /// `report` is the server's frame, or as much of it as the game sends. Its own Checksum is
    /// compared only if no session has a checksum or a state.
    /// </summary>
    public Verdict Confirm(Frame report) {
      if (report.Number > Number)
        return Verdict.TooNew;
      if (!Find(report.Number, out int index))
        return Verdict.TooOld;
      PredictedTick ours = history[index];
      ReadChecksums(report);
      if (ours.Checksums.Count == 0 || (reported.Count == 0 && report.Checksum == 0)) {
        string whose = ours.Checksums.Count == 0 ? "the client's frame" : "the report";
        throw SinewException.Invalid(
            $"no-checksum: tick {report.Number}: {whose} has none; set Output.checksum");
      }
      if (reported.Count == 0)
        return report.Checksum == ours.FrameChecksum ? Verdict.Agreed : Verdict.Diverged;

      int wrong = 0;
      foreach (KeyValuePair<ulong, ulong> theirs in reported) {
        if (ours.Differs(theirs.Key, theirs.Value))
          ++wrong;
      }
      if (wrong == 0)
        return Verdict.Agreed;
      return Repair(index, report) == wrong ? Verdict.Repaired : Verdict.Diverged;
    }

    /// <summary>
    /// For a wrong guess: steps tick `from` and each later one again, as `change` returns it.
    /// </summary>
    public FrameView Rewrite(ulong from, Func<Tick, Tick> change) {
      if (from > Number || !Find(from, out int index)) {
        ulong oldest = Number + 2 - (ulong)history.Count;
        throw SinewException.Invalid(
            $"out-of-range: from: it is {from}; the history has ticks {oldest} to {Number}");
      }
      Tick[] old = history.Skip(index).Select((past, i) => past.GetTick(from + (ulong)i)).ToArray();
      Tick[] changed =
          old.Select(tick => Tick.Parser.ParseFrom(change(tick.Clone()).ToByteArray())).ToArray();
      void Use(Tick[] ticks) {
        for (int i = 0; i < ticks.Length; ++i) history[index + i].SetTick(ticks[i]);
      }
      Use(changed);
      ReplayOrUndo(index, () => Use(old));
      return Frame;
    }

    /// <summary>Frees the checkpoints. The scene stays.</summary>
    public void Dispose() {
      foreach (PredictedTick past in history) past.Before.Dispose();
      spare.Before.Dispose();
    }

    bool Find(ulong number, out int index) {
      bool found = Number - number < (ulong)history.Count - 1;
      index = found ? history.Count - 1 - (int)(Number - number) : 0;
      return found;
    }

    // A session with a state and no checksum gets 0, which no checksum is. The loops are indexed,
    // since a RepeatedField's enumerator is garbage.
    void ReadChecksums(Frame report) {
      reported.Clear();
      for (int i = 0; i < report.Sessions.Count; ++i) {
        SessionResult result = report.Sessions[i];
        if (result.Checksum != 0 || !result.State.IsEmpty)
          reported[result.Id] = result.Checksum;
      }
      for (int i = 0; i < report.Blocks.Count; ++i) {
        ResultBlock block = report.Blocks[i];
        PredictedTick.AddRows(block.IdsColumn.Span, block.ChecksumsColumn.Span, reported);
      }
    }

    // Returns how many sessions it repaired.
    int Repair(int index, Frame report) {
      PredictedTick ours = history[index];
      var states = new Dictionary<ulong, ByteString>();
      foreach (SessionResult result in report.Sessions) {
        if (!result.State.IsEmpty && ours.Differs(result.Id, reported[result.Id]))
          states[result.Id] = ByteString.CopyFrom(result.State.Span);
      }
      if (states.Count == 0)
        return 0;

      var old = ours.Repairs;
      ours.Repairs = new(old);
      foreach (var (id, state) in states) ours.Repairs[id] = (state, reported[id]);
      if (index + 1 < history.Count)
        ReplayOrUndo(index + 1, () => ours.Repairs = old);
      else
        TryOrUndo(ours, () => ours.Repairs = old);
      return states.Count;
    }

    // No tick follows yet. An empty one shows now whether the engine takes the repairs.
    void TryOrUndo(PredictedTick newest, Action undo) {
      spare.SetTick(new Tick());
      scene.Save(spare.Before);
      try {
        Play(spare, newest);
      } catch (SinewException) {
        undo();
        throw;
      } finally {
        scene.RollBack(spare.Before);
      }
    }

    void ReplayOrUndo(int index, Action undo) {
      try {
        Replay(index);
      } catch (SinewException) {
        undo();
        Replay(index);
        throw;
      }
    }

    void Replay(int index) {
      scene.RollBack(history[index].Before);
      FrameView frame = Play(history[index], history[index - 1]);
      while (++index < history.Count) {
        scene.Save(history[index].Before);
        frame = Play(history[index], history[index - 1]);
      }
      Show(frame);
    }

    // Steps `tick`, with updates that restore the repairs of `previous` ahead of its own.
    FrameView Play(PredictedTick tick, PredictedTick previous) {
      FrameView frame =
          previous.Repairs.Count == 0 ? scene.Step(tick.Bytes) : StepRepairing(tick, previous);
      tick.SetChecksums(previous, frame);
      return frame;
    }

    FrameView StepRepairing(PredictedTick tick, PredictedTick previous) {
      Tick whole = tick.GetTick(0);
      int count = 0;
      foreach (var (id, repair) in previous.Repairs) {
        if (!whole.Despawn.Contains(id))
          whole.Updates.Insert(count++, new SessionUpdate { Id = id, Restore = repair.State });
      }
      FrameView frame = scene.Step(whole);
      foreach (ProblemView problem in frame.Problems) {
        if (Enumerable.Range(0, count).Any(i => problem.Path == $"updates[{i}].restore"))
          throw SinewException.Invalid($"{problem.Code}: state: {problem.Message}");
      }
      return frame;
    }

    FrameView Show(FrameView frame) => Frame = frame.Renumbered(Number, answer);
  }
}
