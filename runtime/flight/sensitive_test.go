package flight_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	tt "github.com/eventgen/eventgen/internal/testtools"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/runtime/event"
	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/flighttest"
	"github.com/eventgen/eventgen/runtime/internal/sys"
)

const address = "alice@example.com"

func login(user event.Ref[events.User]) *events.EventLogin {
	var e events.EventLogin
	e.SetSite("shop")
	e.SetEmail(address)
	e.SetAlias(address)
	e.SetPin(-42)
	e.SetAdmin(true)
	e.SetColor(events.ColorRed)
	e.SetTokens([]string{address})
	e.SetHome(events.InternNode(events.Node{Owner: events.InternTenant(events.Tenant{Name: address})}))
	e.SetUser(user)
	return &e
}

func alice() event.Ref[events.User] { return events.InternUser(events.User{Tier: 3, Email: address}) }

func TestEachRecordingHasOnlyItsOwnForm(t *testing.T) {
	eachKind(t, func(t *testing.T, options flight.Options) {
		withheld, hashed, shown := start(t, options), start(t, flight.Options{Sensitive: flight.Hash}), start(t, flight.Options{Sensitive: flight.Show})
		defer events.RegisterUserSerializer(func(w *event.Serializer[events.User]) {
			w.Write(7, events.User{Tier: 7, Email: address, Boss: alice()})
		}, event.Cached)()
		var hooked string
		defer events.HookLogin(func(e events.EventLogin) { hooked = e.GetEmail() })()
		login(events.KeyedUser(7)).Commit()
		tt.Equal(t, "a hook's email", hooked, address)

		for rec, want := range map[*flight.Recording]int{withheld: 0, hashed: 16, shown: len(address)} {
			data := dump(t, rec)
			tt.Equal(t, "the address is in the bytes", bytes.Contains(data, []byte(address)), rec == shown)
			got := read[events.EventLogin](t, data)[0]
			user := got.GetUser().OrZero()
			tt.Equal(t, "plain fields", fmt.Sprint(got.GetSite(), user.Tier, user.Boss.OrZero().Tier), "shop7 3")
			tt.Equal(t, "length of the email", len(got.GetEmail()), want)
			tt.Equal(t, "one address", []string{got.GetAlias(), user.Email, user.Boss.OrZero().Email}, []string{got.GetEmail(), got.GetEmail(), got.GetEmail()})
			tt.Contains(t, got.Stack()[0].Function, "TestEachRecordingHasOnlyItsOwnForm")
			names := "email alias pin balance admin color tokens home User.email User.banned"
			tt.Equal(t, "withheld", strings.Join(got.Withheld(), " "), map[bool]string{false: names}[rec == shown])
		}
	})
}

func TestTheJDKKeepsTheFormsOfOneProcessApart(t *testing.T) {
	shown, withheld := start(t, flight.Options{Sensitive: flight.Show}), start(t, flight.Options{})
	defer events.RegisterUserSerializer(func(w *event.Serializer[events.User]) { w.Write(7, events.User{Email: "bob@example.com"}) }, event.Cached)()
	login(events.KeyedUser(7)).Commit()
	joined := save(t, append(dump(t, shown), dump(t, withheld)...))
	tt.EachJDK(t, func(t *testing.T, jdk tt.JDK) {
		printed := jdk.Run(t, "jfr", "print", "--json", "--events", "Login", joined)
		tt.Equal(t, "emails of the user that are shown, and of the event and the user that are not", []int{strings.Count(printed, "bob@"), strings.Count(printed, `"email": null`)}, []int{1, 2})
	})
}

func TestAWithheldValueCannotMakeItsEventTooLarge(t *testing.T) {
	rec := start(t, flight.Options{})
	var e events.EventMeeting
	e.SetHost(events.User{Tier: 1, Email: strings.Repeat("x", 17<<20)})
	e.Commit()
	tt.Equal(t, "the host", read[events.EventMeeting](t, dump(t, rec))[0].GetHost(), events.User{Tier: 1})
}

func TestFlighttestSeesSensitiveFields(t *testing.T) {
	rec := flighttest.Record(t)
	login(alice()).Commit()
	tt.Equal(t, "user", flighttest.Events[events.EventLogin](rec)[0].GetUser(), alice())
}

func TestHashesAreThoseOfOpenSSL(t *testing.T) {
	hashOf := func(text string) string {
		out := tt.Run(t, "", tt.Need(t, "openssl"), "dgst", "-sha256", "-hmac", "shared key", "-r", tt.Write(t, t.TempDir(), "text", text))
		return out[:16]
	}
	key := []byte("shared key")
	rec := start(t, flight.Options{Sensitive: flight.Hash, HashKey: key})
	clear(key)
	e, long := login(alice()), strings.Repeat("long ", 100)
	e.Commit()
	e.SetEmail("")
	e.SetAlias(long)
	e.SetBalance(1<<64 - 1)
	e.SetHome(event.Ref[events.Node]{})
	e.Commit()
	data := dump(t, rec)
	tt.Equal(t, "the key is in the bytes", bytes.Contains(data, []byte("shared key")), false)
	got := untyped(t, data, "test.Login")
	for i, want := range []map[string]string{
		{"email": hashOf(address), "alias": hashOf(address), "pin": hashOf("-42"), "balance": ""},
		{"email": hashOf(""), "alias": hashOf(long), "balance": hashOf("18446744073709551615"), "home": ""},
	} {
		for name, hash := range want {
			tt.Equal(t, name, got[i].Field(name).Text(), hash)
		}
		tt.Equal(t, "withheld", []bool{got[i].Field("admin").IsWithheld(), got[i].Field("color").IsWithheld(), got[i].Field("balance").IsWithheld()}, []bool{true, true, false})
	}
	// No other tool knows this encoding. The figures were taken in another process, and must never change.
	tt.Equal(t, "hashes of composites", got[0].Field("tokens").Text()+" "+got[0].Field("home").Text(), "825dd6030e41fd71 ff6ee3dd718a9e6c")
}

func TestTheDefaultKeyIsOneForAProcess(t *testing.T) {
	recordings := []*flight.Recording{
		start(t, flight.Options{Sensitive: flight.Hash}), start(t, flight.Options{Sensitive: flight.Hash, HashKey: []byte{}}),
		start(t, flight.Options{Sensitive: flight.Hash, HashKey: []byte{0}}),
	}
	login(alice()).Commit()
	var hashes []string
	for _, rec := range recordings {
		hashes = append(hashes, read[events.EventLogin](t, dump(t, rec))[0].GetUser().OrZero().Email)
	}
	tt.Equal(t, "equal hashes", []bool{hashes[0] == hashes[1], hashes[0] == hashes[2]}, []bool{true, false}) // to HMAC, the third key is an empty one
}

func TestKeysDoNotTellApartWhatIsWithheld(t *testing.T) {
	for _, form := range []flight.Disclosure{flight.Omit, flight.Hash} {
		rec := start(t, flight.Options{Sensitive: form})
		for _, banned := range []bool{false, true} {
			login(events.InternUser(events.User{Email: address, Banned: banned})).Commit()
		}
		got := untyped(t, dump(t, rec), "test.Login")
		tt.Equal(t, "the second user", got[1].Field("user").ID(), got[0].Field("user").ID())
	}
}

func TestACycleThatWasReadBackIsRedactedToo(t *testing.T) {
	source := start(t, flight.Options{Sensitive: flight.Show})
	defer events.RegisterUserSerializer(func(w *event.Serializer[events.User]) {
		w.Write(1, events.User{Tier: 1, Email: address, Boss: events.KeyedUser(2)})
		w.Write(2, events.User{Tier: 2, Email: address, Boss: events.KeyedUser(1)})
	}, event.EveryChunk)()
	login(events.KeyedUser(1)).Commit()
	cyclic := read[events.EventLogin](t, dump(t, source))[0].GetUser()
	for _, form := range []flight.Disclosure{flight.Omit, flight.Hash} {
		rec := start(t, flight.Options{Sensitive: form})
		login(cyclic).Commit()
		data := dump(t, rec)
		tt.Equal(t, "the address is in the bytes", bytes.Contains(data, []byte(address)), false)
		tt.Equal(t, "tier of the boss's boss", untyped(t, data, "test.Login")[0].Field("user").Field("boss").Field("boss").Field("tier").Int(), 1)
	}
}

func TestHashingAndShowingAllocateNothing(t *testing.T) {
	if sys.Race {
		t.Skip("under the race detector, pools drop what they are given")
	}
	start(t, flight.Options{Sensitive: flight.Hash})
	start(t, flight.Options{Sensitive: flight.Show})
	tt.Equal(t, "allocations", testing.AllocsPerRun(1000, login(alice()).Commit), 0)
}

func TestTheFlagChoosesTheDisclosure(t *testing.T) {
	var f flight.Flag
	tt.Fails(t, f.Set("sensitive=true"), `"true" is not omit, hash or show`)
	tt.Check(t, f.Set("sensitive=Hash"))
	tt.Equal(t, "disclosure", f.Options.Sensitive, flight.Hash)
	_, err := flight.Start(flight.Options{Sensitive: 3})
	tt.Fails(t, err, "Omit, Hash or Show")
}
