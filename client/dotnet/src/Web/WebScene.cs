using System;
using System.Threading;
using System.Threading.Tasks;
using Google.Protobuf;
using Sinew.V1;

namespace Sinew {
  /// <summary>
  /// One scene on a server. It numbers its ticks and sends one at a time, so each applies once,
  /// however often it is sent.
  /// </summary>
  public sealed class WebScene : IAsyncDisposable {
    readonly SinewWebClient client;
    readonly Scene description;
    ulong number;
    Task last = Task.CompletedTask;
    // After this, it takes no more ticks.
    SinewException? end;

    internal WebScene(SinewWebClient client, Scene description) {
      this.client = client;
      this.description = Scene.Parser.ParseFrom(description.ToByteArray());
      if (this.description.Id == "")
        this.description.Id = Guid.NewGuid().ToString("N");
    }

    public string Id => description.Id;

    /// <summary>
    /// It takes a copy of `tick`. Ticks that are not awaited apply in the order of the calls. If
    /// one that was sent is cancelled or gets no answer, nobody knows whether it was applied, so
    /// every later one fails.
    /// </summary>
    public Task<Frame> StepAsync(Tick tick, CancellationToken cancel = default) {
      // A clone would share the columns' arrays.
      Tick copy = Tick.Parser.ParseFrom(tick.ToByteArray());
      return InTurn(() => Send(copy, cancel));
    }

    /// <summary>Deletes the scene, after the ticks that are waiting.</summary>
    public ValueTask DisposeAsync() => new(InTurn(Delete));

    async Task<Frame> Send(Tick tick, CancellationToken cancel) {
      if (end != null)
        throw end;
      cancel.ThrowIfCancellationRequested();
      tick.Scene = Id;
      tick.Number = tick.Heartbeat ? 0 : number + 1;
      if (number == 0)
        tick.Open = description;
      try {
        Frame frame = await client.StepAsync(tick, cancel).ConfigureAwait(false);
        number = frame.Number;
        return frame;
      } catch (SinewException error) when (Connect.IsOutage(error)) {
        end = error;
        throw;
      } catch (OperationCanceledException) {
        end = new SinewException(StatusCode.Cancelled, "cancelled: an earlier tick was cancelled");
        throw;
      }
    }

    async Task<bool> Delete() {
      bool isThere = number > 0 && end == null;
      end = new SinewException(StatusCode.FailedPrecondition,
                               "scene-closed: it was closed; open another");
      if (isThere)
        await client.DeleteSceneAsync(new DeleteSceneRequest { Id = Id }).ConfigureAwait(false);
      return isThere;
    }

    async Task<T> InTurn<T>(Func<Task<T>> work) {
      var done = new TaskCompletionSource<bool>(TaskCreationOptions.RunContinuationsAsynchronously);
      await Interlocked.Exchange(ref last, done.Task).ConfigureAwait(false);
      try {
        return await work().ConfigureAwait(false);
      } finally {
        done.SetResult(true);
      }
    }
  }
}
