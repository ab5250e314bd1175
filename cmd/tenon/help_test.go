package main

import (
	"testing"

	"github.com/tenon/tenon/internal/cli/clitest"
)

func TestHelp(t *testing.T) { clitest.Help(t, rootCommand) }

func TestAPI(t *testing.T) { clitest.API(t, rootCommand(), "../../api/tenon.txt") }
