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
			text := strings.Repeat("0123456789é", 60)[r.IntN(20):][:1+r.IntN(1+r.IntN(1+r.IntN(700)))]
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
