package signing

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"turnsight/internal/disk"
)

// WriteKeys makes a key pair in OpenSSL's PEM forms. It never overwrites a file.
func WriteKeys(privatePath, publicPath string) error {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	privateDER, privateErr := x509.MarshalPKCS8PrivateKey(private)
	publicDER, publicErr := x509.MarshalPKIXPublicKey(public)
	if err := errors.Join(privateErr, publicErr); err != nil {
		return err
	}
	if err := create(privatePath, 0o600, &pem.Block{Type: "PRIVATE KEY", Bytes: privateDER}); err != nil {
		return err
	}
	if err := create(publicPath, 0o644, &pem.Block{Type: "PUBLIC KEY", Bytes: publicDER}); err != nil {
		return errors.Join(err, os.Remove(privatePath))
	}
	return nil
}

func create(path string, mode fs.FileMode, block *pem.Block) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and stations may trust it; choose another name", path)
	}
	if err != nil {
		return err
	}
	return errors.Join(pem.Encode(file, block), file.Close())
}

// ReadPrivateKey reads the key that signs.
func ReadPrivateKey(path string) (ed25519.PrivateKey, error) {
	return readKey[ed25519.PrivateKey](path, x509.ParsePKCS8PrivateKey, "private key; give the .key file")
}

// ReadPublicKey reads the key that stations trust.
func ReadPublicKey(path string) (ed25519.PublicKey, error) {
	return readKey[ed25519.PublicKey](path, x509.ParsePKIXPublicKey, "public key; give the .pub file")
}

func readKey[Key ~[]byte](path string, parse func([]byte) (any, error), wanted string) (Key, error) {
	text, err := disk.ReadText(path)
	if err != nil {
		return nil, fmt.Errorf("%w; `pack keygen` makes keys", err)
	}
	if block, _ := pem.Decode(text); block != nil {
		parsed, _ := parse(block.Bytes) // nil fails the test below
		if key, ok := parsed.(Key); ok {
			return key, nil
		}
	}
	return nil, fmt.Errorf("%s is not an Ed25519 %s from `pack keygen`", path, wanted)
}
