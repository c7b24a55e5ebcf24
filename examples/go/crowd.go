package main

import (
	"encoding/binary"
	"math"

	"google.golang.org/protobuf/proto"

	sinewv1 "sinew/v1"
)

const (
	dt           = 1.0 / 60
	walkingSpeed = 1.25 // That of the clip, in m/s.
	rowLength    = 100
)

type vec3 [3]float64

// crowd is the game's side. Its sessions have the ids 1 to size.
type crowd struct{ size int }

func describe(id string, mannequin *sinewv1.Rig) *sinewv1.Scene {
	arm := &sinewv1.Limb{Root: "rightUpperArm", Tip: "rightHand", Target: "lantern"}
	mannequin.Sets = append(mannequin.Sets, &sinewv1.IkSet{
		Solvers: []*sinewv1.Solver{{Kind: &sinewv1.Solver_Limb{Limb: arm}}},
	})
	return &sinewv1.Scene{
		Id:     id,
		Rigs:   map[string]*sinewv1.Rig{"walker": mannequin},
		Output: &sinewv1.Output{Form: sinewv1.Output_BLOCKS, World: []string{"rightHand"}},
	}
}

func root(id, number uint64) vec3 {
	row, place := float64(id/rowLength), float64(id%rowLength)
	return vec3{2 * place, 0, walkingSpeed*dt*float64(number) - 2*row}
}

func lantern(id, number uint64) vec3 {
	at := root(id, number)
	swing := 0.1 * math.Sin(float64(id)+6*dt*float64(number))
	return vec3{at[0] - 0.2, at[1] + 1.3 + swing, at[2] + 0.3}
}

// tick moves every root and every lantern. The first also spawns the crowd.
func (c crowd) tick(number uint64) *sinewv1.Tick {
	block, lanterns := &sinewv1.Block{}, &sinewv1.Block_Targets{Slot: "lantern"}
	for id := uint64(1); id <= uint64(c.size); id++ {
		block.Ids = binary.LittleEndian.AppendUint64(block.Ids, id)
		block.RootPositions = appendVec3(block.RootPositions, root(id, number))
		lanterns.Positions = appendVec3(lanterns.Positions, lantern(id, number))
	}
	block.Targets = []*sinewv1.Block_Targets{lanterns}
	if number == 1 {
		block.Spawn = "walker"
		block.Shared = &sinewv1.SessionUpdate{Play: []*sinewv1.Play{{State: "walk"}}}
	}
	return &sinewv1.Tick{Number: number, Dt: proto.Float64(dt), Blocks: []*sinewv1.Block{block}}
}

// worstMiss is how far the worst hand is from its lantern, along any axis. It is infinite if the
// frame lacks a character.
func (c crowd) worstMiss(frame *sinewv1.Frame) float64 {
	worst, seen := 0.0, 0
	for _, block := range frame.Blocks {
		for row := 0; row < len(block.Ids)/8; row++ {
			wanted := lantern(binary.LittleEndian.Uint64(block.Ids[8*row:]), frame.Number)
			for axis, got := range readVec3(block.WorldPositions, row) {
				worst = math.Max(worst, math.Abs(got-wanted[axis]))
			}
			seen++
		}
	}
	if seen != c.size {
		return math.Inf(1)
	}
	return worst
}

// A column is little-endian numbers, with no padding. These are for "float64 x, y, z".

func appendVec3(column []byte, v vec3) []byte {
	for _, part := range v {
		column = binary.LittleEndian.AppendUint64(column, math.Float64bits(part))
	}
	return column
}

func readVec3(column []byte, row int) (v vec3) {
	for axis := range v {
		v[axis] = math.Float64frombits(binary.LittleEndian.Uint64(column[24*row+8*axis:]))
	}
	return v
}
