// Marches a crowd through a server from the generated stubs alone, and checks every hand of every
// frame. The server plays the walk, and bends each right arm to a lantern.
//
// Usage: crowd [-server ADDRESS] [-characters N] [-ticks N] MANNEQUIN.pb
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/local"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	sinewv1 "sinew/v1"
)

const tolerance = 1e-4 // In metres.

func main() {
	address := flag.String("server", "127.0.0.1:50051", "a sinewd on this machine")
	characters := flag.Int("characters", 2000, "how many walk")
	ticks := flag.Uint64("ticks", 600, "for how long")
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() != 1 || *characters < 1 || *ticks < 1 {
		log.Fatal("usage: crowd [-server ADDRESS] [-characters N] [-ticks N] MANNEQUIN.pb")
	}
	if err := run(*address, flag.Arg(0), crowd{size: *characters}, *ticks); err != nil {
		log.Fatal("error: ", err)
	}
}

func run(address, rigFile string, walkers crowd, ticks uint64) error {
	file, err := os.ReadFile(rigFile)
	if err != nil {
		return err
	}
	rig := &sinewv1.Rig{}
	if proto.Unmarshal(file, rig) != nil {
		return fmt.Errorf("%s is no binary rig; `sinew import -o FILE.pb` writes one", rigFile)
	}

	// Beyond this machine, give TLS credentials, and a token in the header `authorization`.
	connection, err := grpc.Dial(address, grpc.WithTransportCredentials(local.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))
	if err != nil {
		return err
	}
	defer connection.Close()
	client := sinewv1.NewIkServiceClient(connection)

	// A proxy routes by this header. An id with other characters than these must be percent-encoded.
	id := fmt.Sprintf("crowd-%d", time.Now().UnixNano())
	ctx := metadata.AppendToOutgoingContext(context.Background(), "sinew-scene", id)
	if _, err := client.CreateScene(ctx, &sinewv1.CreateSceneRequest{Scene: describe(id, rig)}); err != nil {
		return err
	}
	defer client.DeleteScene(ctx, &sinewv1.DeleteSceneRequest{Id: id})

	start := time.Now()
	worst, err := play(ctx, client, id, walkers, ticks)
	if err != nil {
		return err
	}
	rate := float64(ticks) / time.Since(start).Seconds()
	fmt.Printf("%d characters, %d ticks: %.1f ticks a second\n", walkers.size, ticks, rate)
	fmt.Printf("reach error: %.5f mm at worst (limit %g mm)\n", 1000*worst, 1000*tolerance)
	if worst > tolerance {
		return errors.New("a hand missed its lantern")
	}
	return nil
}

// play sends ticks while it reads their frames, and returns the worst miss of any hand.
func play(ctx context.Context, client sinewv1.IkServiceClient, id string, walkers crowd, ticks uint64) (float64, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := client.Stream(ctx)
	if err != nil {
		return 0, err
	}
	go func() {
		defer stream.CloseSend()
		for number := uint64(1); number <= ticks; number++ {
			tick := walkers.tick(number)
			tick.Scene = id
			if stream.Send(tick) != nil {
				return // Recv gives the reason.
			}
		}
	}()

	worst := 0.0
	for answered := uint64(0); ; answered++ {
		frame, err := stream.Recv()
		if err == io.EOF && answered == ticks {
			return worst, nil
		}
		if err != nil {
			return 0, err
		}
		// A bad update does not fail the call.
		if len(frame.Problems) > 0 {
			return 0, fmt.Errorf("%s: %s", frame.Problems[0].Path, frame.Problems[0].Message)
		}
		worst = math.Max(worst, walkers.worstMiss(frame))
	}
}
