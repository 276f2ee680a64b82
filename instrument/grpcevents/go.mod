module github.com/eventgen/eventgen/instrument/grpcevents

go 1.27.0

require (
	github.com/eventgen/eventgen v0.0.0
	google.golang.org/grpc v1.86.0
)

require (
	golang.org/x/sys v0.51.0 // indirect
	google.golang.org/genproto/googleapis/rpc v0.0.0-20260921155816-b14227669459 // indirect
	google.golang.org/protobuf v1.36.12 // indirect
)

replace github.com/eventgen/eventgen => ../..
