package buffer

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/eventgen/eventgen/runtime/internal/pool"
)

// plainVarint follows the format's definition, a byte at a time.
func plainVarint(b []byte, v uint64) []byte {
	for i := 0; i < 8 && v > 0x7f; i, v = i+1, v>>7 {
		b = append(b, byte(v)|0x80)
	}
	return append(b, byte(v))
}

// randomFields returns fields and the bytes that they stand for.
func randomFields(r *rand.Rand, constants []*pool.Constant) (fields []Field, want []byte) {
	for range r.IntN(8) {
		switch v := r.Uint64() >> r.IntN(64); r.IntN(7) {
		case 0:
			text := strings.Repeat("0123456789é", 30)[r.IntN(20):][:1+r.IntN(1+r.IntN(200))]
			fields, want = append(fields, String(text)), append(plainVarint(append(want, tagUTF8), uint64(len(text))), text...)
		case 1:
			fields, want = append(fields, Word(v)), binary.LittleEndian.AppendUint64(want, v)
		case 2:
			fields, want = append(fields, Raw(uint64(uint32(v)), 4)), binary.LittleEndian.AppendUint32(want, uint32(v))
		case 3:
			c := constants[r.IntN(len(constants))]
			fields, want = append(fields, Ref(c)), plainVarint(want, c.Key)
		case 4:
			data := bytes.Repeat([]byte{byte(v)}, r.IntN(40))
			fields, want = append(fields, Bytes(data)), append(plainVarint(want, uint64(len(data))), data...)
		default:
			fields, want = append(fields, Varint(v)), plainVarint(want, v)
		}
	}
	return fields, want
}

func someConstants() []*pool.Constant {
	var p pool.Pool
	constants := make([]*pool.Constant, 200)
	for i := range constants {
		constants[i] = p.New(pool.Interned)
	}
	return constants[50:70]
}

func TestFieldsEncodeAsTheFormatSays(t *testing.T) {
	r, constants := rand.New(rand.NewPCG(1, 1)), someConstants()
	var e Encoder
	for range 20_000 {
		fields, want := randomFields(r, constants)
		if got, ok := e.Encode(fields); !ok || !bytes.Equal(got.Data, want) {
			t.Fatalf("got %x; want %x", got.Data, want)
		}
	}
}

func TestAssemblyWritesWhatGoDoes(t *testing.T) {
	if !hasQuickPath {
		t.Skip("this build or processor has no assembly path")
	}
	r, constants := rand.New(rand.NewPCG(2, 2)), someConstants()
	taken := 0
	for range 200 {
		quick, plain := newBlock(nil, 8<<10, 64, 512), newBlock(nil, 8<<10, 64, 512)
		for fits := true; fits; {
			prefix := NewPrefix(r.Uint64N(1<<27)>>r.IntN(27), r.IntN(2) == 0, r.IntN(2) == 0, r.IntN(2) == 0)
			h := Header{Type: &prefix, Start: r.Int64(), Duration: r.Int64() >> r.IntN(63), Stack: Ref(constants[0]), goroutine: 1 + r.Uint64N(11)/10}
			fields, _ := randomFields(r, constants)
			ok := appendQuick(quick, &h, fields)
			if ok {
				taken++
			}
			if fits = plain.append(&h, fields); fits != (ok || quick.append(&h, fields)) || quick.published != plain.published {
				t.Fatalf("the two disagree on the room: %x and %x", quick.published, plain.published)
			}
		}
		if used := uint32(plain.published); !bytes.Equal(quick.data[:used], plain.data[:used]) {
			t.Fatalf("assembly wrote\n%x\nand Go\n%x", quick.data[:used], plain.data[:used])
		}
	}
	if taken < 5000 {
		t.Errorf("the assembly took only %d events", taken)
	}
}
