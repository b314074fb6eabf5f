package signing_test

import (
	"bytes"
	"crypto/ed25519"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"turnsight/internal/signing"
)

func fixedKey(fill byte) (ed25519.PublicKey, ed25519.PrivateKey) {
	private := ed25519.NewKeyFromSeed(bytes.Repeat([]byte{fill}, ed25519.SeedSize))
	return private.Public().(ed25519.PublicKey), private
}

func Example() {
	public, private := fixedKey(1)
	payload := signing.Seal(private, signing.Order{Station: "line-1", Serial: 7}, []byte("a\nmodel"))
	order, model, err := signing.Open(public, payload)
	fmt.Printf("%s %d %q %v\n", order.Station, order.Serial, model, err)
	// Output: line-1 7 "a\nmodel" <nil>
}

func TestAnyChangeIsRefused(t *testing.T) {
	public, private := fixedKey(1)
	payload := signing.Seal(private, signing.Order{Station: "line-1", Serial: 7}, []byte("model"))
	for i := range payload {
		altered := bytes.Clone(payload)
		altered[i] ^= 1
		for _, bad := range [][]byte{altered, payload[:i]} {
			if _, _, err := signing.Open(public, bad); err == nil {
				t.Fatalf("a change at byte %d was accepted", i)
			}
		}
	}
	other, _ := fixedKey(2)
	if _, _, err := signing.Open(other, payload); err == nil {
		t.Error("another key was accepted")
	}
}

func FuzzOpen(f *testing.F) {
	public, private := fixedKey(1)
	good := signing.Seal(private, signing.Order{Serial: 1}, []byte("model"))
	f.Add(good)
	f.Fuzz(func(t *testing.T, payload []byte) {
		if _, _, err := signing.Open(public, payload); (err == nil) != bytes.Equal(payload, good) {
			t.Errorf("error is %v", err)
		}
	})
}

func TestKeyFiles(t *testing.T) {
	key, pub := filepath.Join(t.TempDir(), "a.key"), filepath.Join(t.TempDir(), "a.pub")
	if err := signing.WriteKeys(key, pub); err != nil {
		t.Fatal(err)
	}
	if err := signing.WriteKeys(key, pub); err == nil {
		t.Error("a key was overwritten")
	}
	if info, err := os.Stat(key); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the private key is %v, %v", info, err)
	}
	private, err := signing.ReadPrivateKey(key)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := signing.ReadPublicKey(key); err == nil || !strings.Contains(err.Error(), ".pub") {
		t.Errorf("a private key read as a public one gives %v", err)
	}

	derived, err := exec.Command("openssl", "pkey", "-in", key, "-pubout").Output()
	if err != nil {
		t.Skipf("no openssl to check the files against: %v", err)
	}
	saved := strings.ReplaceAll(string(derived), "\n", "\r\n")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(saved)
	for _, text := range []string{"\ufeff" + saved, wide} {
		if err := os.WriteFile(pub, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if public, err := signing.ReadPublicKey(pub); err != nil || !public.Equal(private.Public()) {
			t.Errorf("OpenSSL's public key, as Windows saves it, gives %x, %v", public, err)
		}
	}
}
