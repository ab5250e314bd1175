package llama

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

// Numbers fixed by version 3 of GGUF, llama.cpp's file format.
const (
	ggufVersion   uint32 = 3
	ggufAlignment int    = 32

	typeUint32  uint32 = 4
	typeInt32   uint32 = 5
	typeFloat32 uint32 = 6
	typeBool    uint32 = 7
	typeString  uint32 = 8
	typeArray   uint32 = 9

	tensorFloat32 uint32 = 0
)

type tensor struct {
	shape  []int // the dimension that varies fastest comes first
	values []float32
}

func zeros(shape ...int) tensor {
	size := 1
	for _, n := range shape {
		size *= n
	}
	return tensor{shape, make([]float32, size)}
}

// A gguf builds a model file.
type gguf struct {
	keys, tensors         uint64
	metadata, index, data bytes.Buffer
}

func (f *gguf) set(key string, value any) {
	f.keys++
	switch v := value.(type) {
	case uint32:
		put(&f.metadata, key, typeUint32, v)
	case float32:
		put(&f.metadata, key, typeFloat32, v)
	case bool:
		put(&f.metadata, key, typeBool, v)
	case string:
		put(&f.metadata, key, typeString, v)
	case []int32:
		put(&f.metadata, key, typeArray, typeInt32, uint64(len(v)), v)
	case []string:
		put(&f.metadata, key, typeArray, typeString, uint64(len(v)))
		for _, s := range v {
			put(&f.metadata, s)
		}
	default:
		panic(fmt.Sprintf("gguf: %s has unsupported type %T", key, value))
	}
}

func (f *gguf) add(name string, t tensor) {
	f.tensors++
	put(&f.index, name, uint32(len(t.shape)))
	for _, n := range t.shape {
		put(&f.index, uint64(n))
	}
	put(&f.index, tensorFloat32, uint64(f.data.Len()))
	put(&f.data, t.values)
	align(&f.data)
}

func (f *gguf) bytes() []byte {
	file := bytes.NewBufferString("GGUF")
	put(file, ggufVersion, f.tensors, f.keys, f.metadata.Bytes(), f.index.Bytes())
	align(file)
	put(file, f.data.Bytes())
	return file.Bytes()
}

// put appends values in little-endian order, each string after its length.
func put(b *bytes.Buffer, values ...any) {
	for _, v := range values {
		if s, ok := v.(string); ok {
			put(b, uint64(len(s)), []byte(s))
		} else if err := binary.Write(b, binary.LittleEndian, v); err != nil {
			panic(err)
		}
	}
}

func align(b *bytes.Buffer) {
	for b.Len()%ggufAlignment != 0 {
		b.WriteByte(0)
	}
}
