// Plays examples/conformance from Go's generated stubs, and prints the last checksum.
// Usage: play ADDRESS FOLDER
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/local"
	"google.golang.org/protobuf/proto"

	sinewv1 "sinew/v1"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func read[M proto.Message](path string, message M) M {
	check(proto.Unmarshal(must(os.ReadFile(path)), message))
	return message
}

func main() {
	address, folder := os.Args[1], os.Args[2]
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	connection := must(grpc.Dial(address, grpc.WithTransportCredentials(local.NewCredentials())))
	stream := must(sinewv1.NewIkServiceClient(connection).Stream(ctx))

	var frame *sinewv1.Frame
	for i, path := range must(filepath.Glob(filepath.Join(folder, "*.tick.pb"))) {
		tick := read(path, &sinewv1.Tick{})
		if i == 0 {
			tick.Scene, tick.Open = "go", read(filepath.Join(folder, "scene.pb"), &sinewv1.Scene{})
		}
		check(stream.Send(tick))
		frame = must(stream.Recv())
		expected := strings.TrimSuffix(path, "tick.pb") + "frame.pb"
		if !proto.Equal(frame, read(expected, &sinewv1.Frame{})) {
			log.Fatalf("frame %d differs from %s", frame.Number, expected)
		}
	}
	fmt.Println(frame.Checksum)
}
