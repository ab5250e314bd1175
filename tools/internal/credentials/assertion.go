package credentials

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// assertion returns the signed claim with which a client proves itself, as RFC 7523 describes.
func (s *Source) assertion(g grant) (string, error) {
	key, method, err := parseKey(s.cfg.PrivateKey)
	if err != nil {
		return "", err
	}
	now := time.Now()
	token := jwt.NewWithClaims(method, jwt.MapClaims{
		"iss": g.ClientID, "sub": g.ClientID, "aud": cmp.Or(g.Server.Issuer, g.Server.TokenURL),
		"jti": rand.Text(), "iat": now.Unix(), "exp": now.Add(5 * time.Minute).Unix(),
	})
	if s.cfg.KeyID != "" {
		token.Header["kid"] = s.cfg.KeyID
	}
	return token.SignedString(key)
}

func parseKey(text string) (key any, method jwt.SigningMethod, err error) {
	if key, err := jwt.ParseRSAPrivateKeyFromPEM([]byte(text)); err == nil {
		return key, jwt.SigningMethodRS256, nil
	}
	if key, err := jwt.ParseECPrivateKeyFromPEM([]byte(text)); err == nil {
		if method := jwt.GetSigningMethod(fmt.Sprint("ES", min(key.Params().BitSize, 512))); method != nil {
			return key, method, nil
		}
	}
	return nil, nil, errors.New(`the private key must be the text of an RSA or ECDSA key with no passphrase, which begins "-----BEGIN"`)
}
