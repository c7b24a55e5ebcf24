using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;
using Sinew.V1;

namespace Sinew {
  /// <summary>
  /// The client of `sinewd --web`, with a method for each RPC of service.proto but Stream. While
  /// its server is away, as in a drain, it sends a call again if that cannot apply twice: a read, a
  /// Solve, or a tick that has a number. Any thread may call it.
  /// </summary>
  public sealed class SinewWebClient : IDisposable {
    readonly WebTransport transport;

    /// <summary>`url` is the server's web port, or a proxy's. Nothing is sent yet.</summary>
    public SinewWebClient(string url, WebClientOptions? options = null) {
      transport = new WebTransport(url, options ?? new WebClientOptions());
    }

    /// <summary>Its first tick creates the scene. If it has no id, it gets a random one.</summary>
    public WebScene OpenScene(Scene description) => new(this, description);

    public Task<Frame> StepAsync(Tick tick, CancellationToken cancel = default) {
      string scene = tick.Scene != "" ? tick.Scene : tick.Open?.Id ?? "";
      bool repeatable = tick.Number != 0 || tick.Heartbeat;
      return transport.Call("Step", tick, scene, repeatable, Frame.Parser, cancel);
    }

    /// <summary>For `await foreach`. It is not started again if its server goes.</summary>
    public IAsyncEnumerable<WatchResponse> WatchAsync(WatchRequest request,
                                                      CancellationToken cancel = default) =>
        transport.Follow("Watch", Connect.InEnvelope(request), request.Id, WatchResponse.Parser,
                         cancel);

    public Task<SolveResponse> SolveAsync(SolveRequest request,
                                          CancellationToken cancel = default) =>
        transport.Call("Solve", request, "", repeatable: true, SolveResponse.Parser, cancel);

    public Task<CreateSceneResponse> CreateSceneAsync(CreateSceneRequest request,
                                                      CancellationToken cancel = default) =>
        transport.Call("CreateScene", request, request.Scene?.Id ?? "", repeatable: false,
                       CreateSceneResponse.Parser, cancel);

    public Task<GetSceneResponse> GetSceneAsync(GetSceneRequest request,
                                                CancellationToken cancel = default) =>
        transport.Call("GetScene", request, request.Id, repeatable: true, GetSceneResponse.Parser,
                       cancel);

    public Task<InspectSceneResponse> InspectSceneAsync(InspectSceneRequest request,
                                                        CancellationToken cancel = default) =>
        transport.Call("InspectScene", request, request.Id, repeatable: true,
                       InspectSceneResponse.Parser, cancel);

    public Task<RaycastResponse> RaycastAsync(RaycastRequest request,
                                              CancellationToken cancel = default) =>
        transport.Call("Raycast", request, request.Id, repeatable: true, RaycastResponse.Parser,
                       cancel);

    public Task<SnapshotResponse> SnapshotAsync(SnapshotRequest request,
                                                CancellationToken cancel = default) =>
        transport.Call("Snapshot", request, request.Id, repeatable: true, SnapshotResponse.Parser,
                       cancel);

    public Task<RestoreResponse> RestoreAsync(RestoreRequest request,
                                              CancellationToken cancel = default) =>
        transport.Call("Restore", request, request.Id, repeatable: false, RestoreResponse.Parser,
                       cancel);

    public Task<ListScenesResponse> ListScenesAsync(ListScenesRequest request,
                                                    CancellationToken cancel = default) =>
        transport.Call("ListScenes", request, "", repeatable: true, ListScenesResponse.Parser,
                       cancel);

    public Task<DeleteSceneResponse> DeleteSceneAsync(DeleteSceneRequest request,
                                                      CancellationToken cancel = default) =>
        transport.Call("DeleteScene", request, request.Id, repeatable: false,
                       DeleteSceneResponse.Parser, cancel);

    public Task<CheckRigResponse> CheckRigAsync(CheckRigRequest request,
                                                CancellationToken cancel = default) =>
        transport.Call("CheckRig", request, "", repeatable: true, CheckRigResponse.Parser, cancel);

    public Task<GetServerInfoResponse> GetServerInfoAsync(GetServerInfoRequest request,
                                                          CancellationToken cancel = default) =>
        transport.Call("GetServerInfo", request, "", repeatable: true, GetServerInfoResponse.Parser,
                       cancel);

    public void Dispose() => transport.Dispose();
  }
}
