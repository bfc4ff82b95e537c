// Package hushmatch is private similarity search, on the Rust library of the same name.
//
// A [Gallery] holds plain rows that a client searches without showing its query. A [Vault] holds encrypted rows
// somewhere untrusted. A [Sketch] gives two parties the similarity of their sets.
//
// Every handle is safe for concurrent use. Close frees it: calls that are running finish, and later ones give
// [ErrClosed]. Run `go generate` in this module once, to build the library that it links.
package hushmatch

//go:generate ../c/install native static

/*
#cgo CFLAGS: -I${SRCDIR}/native/include
#cgo LDFLAGS: ${SRCDIR}/native/lib/libhushmatch.a -lm
#cgo linux LDFLAGS: -ldl -lpthread
#cgo darwin LDFLAGS: -framework CoreFoundation -framework Security
#include <hushmatch.h>
*/
import "C"

import (
	"context"
	"encoding/json"
	"math"
	"runtime"
	"slices"
	"time"
	"unsafe"
)

// handle is an object in the library. Its zero value is no object.
type handle struct {
	id C.HushmatchHandle
}

// Close frees the object. It gives [ErrClosed] if that was done before.
func (h *handle) Close() error {
	if h == nil || !C.hushmatch_close(h.id) {
		return closed()
	}
	return nil
}

// with runs a method whose one option is another object.
func (h *handle) with(ctx context.Context, method, option string, other *handle) error {
	if other == nil {
		return closed()
	}
	defer runtime.KeepAlive(other)
	return h.do(ctx, method, options{option: other.id}, data{})
}

// options are a call's named arguments.
type options = map[string]any

// data is a call's bulk input. Its Labels are set elements too.
type data struct {
	Vectors
	integers []int64
}

// reply is what a call returned, in Go's memory.
type reply struct {
	json   []byte
	made   *handle
	values Vectors
}

// call runs a method with options that encode as a JSON object. The library reads the numbers in place.
func (h *handle) call(ctx context.Context, method string, options any, in data) (reply, error) {
	if h == nil {
		return reply{}, closed()
	}
	if ctx.Err() != nil {
		return reply{}, &Error{Kind: ErrCancelled, Message: "cancelled", cause: ctx.Err()}
	}
	encoded, err := json.Marshal(options)
	if err != nil {
		return reply{}, &Error{Kind: ErrUsage, Message: err.Error()}
	}
	var pins runtime.Pinner
	defer pins.Unpin()
	bulk, err := in.lend(&pins)
	if err != nil {
		return reply{}, err
	}
	var ticket C.HushmatchHandle
	if ctx.Done() != nil {
		ticket = C.hushmatch_ticket()
		defer C.hushmatch_close(ticket)
		defer context.AfterFunc(ctx, func() { C.hushmatch_close(ticket) })()
	}

	name, text := pin[C.char](&pins, []byte(method+"\x00")), pin[C.char](&pins, append(encoded, 0))
	out := C.hushmatch_call(h.id, name, text, &bulk, ticket)
	defer C.hushmatch_free(out)
	runtime.KeepAlive(h)
	return read(ctx, out)
}

func (in data) lend(pins *runtime.Pinner) (C.HushmatchData, error) {
	if len(in.Float32) > 0 && len(in.Float64) > 0 {
		return C.HushmatchData{}, &Error{Kind: ErrUsage, Message: "give Float32 or Float64, not both"}
	}
	bulk := C.HushmatchData{
		floats:        pin[C.float](pins, in.Float32),
		doubles:       pin[C.double](pins, in.Float64),
		value_count:   C.size_t(len(in.Float32) + len(in.Float64)),
		dimensions:    C.size_t(max(in.Dimensions, 0)),
		integers:      pin[C.int64_t](pins, in.integers),
		integer_count: C.size_t(len(in.integers)),
	}
	if in.Labels == nil {
		return bulk, nil
	}
	offsets, size := make([]int32, len(in.Labels)+1), 0
	for at, label := range in.Labels {
		if size += len(label); size > math.MaxInt32 {
			return bulk, &Error{Kind: ErrInput, Message: "one call takes under 2 GiB of text"}
		}
		offsets[at+1] = int32(size)
	}
	bytes := make([]byte, 0, size)
	for _, label := range in.Labels {
		bytes = append(bytes, label...)
	}
	bulk.bytes, bulk.byte_count = pin[C.char](pins, bytes), C.size_t(size)
	bulk.offsets, bulk.string_count = pin[C.int32_t](pins, offsets), C.size_t(len(in.Labels))
	return bulk, nil
}

func read(ctx context.Context, out *C.HushmatchReply) (reply, error) {
	text := clone[byte](out.text, out.text_size)
	if out.error != nil {
		err := &Error{
			Kind:       Kind(C.GoString(out.error)),
			Message:    string(text),
			RetryAfter: time.Duration(float64(out.retry_after) * float64(time.Second)),
		}
		if err.Kind == ErrCancelled {
			err.cause = ctx.Err()
		}
		return reply{}, err
	}
	result := reply{json: text, values: Vectors{
		Float32: clone[float32](out.floats, out.value_count),
		Float64: clone[float64](out.doubles, out.value_count),
	}}
	if out.handle != 0 {
		result.made = &handle{out.handle}
		runtime.AddCleanup(result.made, func(id C.HushmatchHandle) { C.hushmatch_close(id) }, out.handle)
	}
	return result, nil
}

// pin lends items to C, as the C type of the same size.
func pin[To, From any](pins *runtime.Pinner, items []From) *To {
	if len(items) == 0 {
		return nil
	}
	pins.Pin(&items[0])
	return (*To)(unsafe.Pointer(&items[0]))
}

// clone copies items from C, as the Go type of the same size.
func clone[To, From any](start *From, count C.size_t) []To {
	if start == nil {
		return nil
	}
	return slices.Clone(unsafe.Slice((*To)(unsafe.Pointer(start)), count))
}

// ask runs a method and decodes its result.
func ask[T any](ctx context.Context, h *handle, method string, options any, in data) (result T, err error) {
	out, err := h.call(ctx, method, options, in)
	if err == nil {
		err = json.Unmarshal(out.json, &result)
	}
	return result, err
}

// do runs a method that has no result.
func (h *handle) do(ctx context.Context, method string, options any, in data) error {
	_, err := h.call(ctx, method, options, in)
	return err
}

// create runs a method that makes an object.
func create[T ~struct{ *handle }](h *handle, method string, options any) (*T, error) {
	out, err := h.call(context.Background(), method, options, data{})
	if err != nil {
		return nil, err
	}
	return &T{out.made}, nil
}
